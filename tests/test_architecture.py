import ast
import re
import subprocess
import sys

import pytest

from lrlm_core import families
from lrlm_core._support import provenance
from lrlm_core.study.running import code

# Each may import from its own line and the lines above it, but no model package from another.
LAYERS = [
    {"errors", "_support"},
    {"text"},
    {"model", "families"},
    {"ngram", "rnn", "neural"},
    {"pretrained"},
    {"mixing"},
    {"evaluation"},
    {"decoding"},
    {"api", "study"},
    {"cli", "__init__", "__main__"},
]
RANKS = {name: rank for rank, names in enumerate(LAYERS) for name in names}
FILES = [file for file in provenance.PACKAGE.rglob("*") if file.suffix in (".py", ".pyx", ".pxd")]


def part_of(file):
    return file.relative_to(provenance.PACKAGE).parts[0].partition(".")[0]


def imports_of(file):
    """The parts of the package that a file imports, within functions too."""
    for module, names in re.findall(
        r"^\s*(?:lazy )?from lrlm_core\.?(\w*)\S* c?import (.*)", file.read_text(), re.MULTILINE
    ):
        yield from [module] if module else set(re.findall(r"\w+", names)) & set(RANKS)


def test_imports_run_one_way():
    for file in FILES:
        own = part_of(file)
        assert not re.search(r"^\s*(lazy )?(c?import lrlm_core|from \.)", file.read_text(), re.MULTILINE)
        for other in set(imports_of(file)) - {own}:
            assert RANKS[other] <= RANKS[own] and not {own, other} <= LAYERS[3], f"{file} imports {other}"


def test_the_studys_machinery_names_no_family():
    study = provenance.PACKAGE / "study"
    for file in [*study.glob("*.py"), *study.glob("[acjr]*/*.py"), *provenance.PACKAGE.parent.glob("rules/*")]:
        text = provenance.meaning(file).replace("lrlm_core.", "")
        if file.name in ("training.py", "rounds.py"):  # These each name the transfer table's column once.
            text = text.replace('"pretrained"', "", 1)
        named = [name for name in families.TRAINABLE if re.search(rf"\b{name}\b", text)]
        assert not named or file.name == "sweeping.py", f"{file} names {named}"  # That lists what lrlm 0.1 wrote.


def test_every_library_that_can_change_a_figure_is_tracked():
    harmless = (
        "IPython filelock jinja2 jupyter_client markupsafe papermill pooch pydantic threadpoolctl tqdm xxhash yaml"
    )
    harmless += " lrlm_core rapidfuzz webencodings"
    sources = "\n".join(file.read_text() for file in FILES if file.suffix == ".py")
    imported = {
        a or b for a, b in re.findall(r"^ *(?:lazy )?(?:from (\w+)\S* import |import (\w+))", sources, re.MULTILINE)
    }
    declared = {library for name in families.TRAINABLE for library in families.declared(name).libraries}
    assert imported - set(sys.stdlib_module_names) - set(harmless.split()) == {*code.LIBRARIES, *declared}


def test_a_files_meaning_is_its_syntax_tree_less_its_docstrings():
    def tree(text):
        parsed = ast.parse(text)
        for node in ast.walk(parsed):
            if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef) and ast.get_docstring(node):
                node.body = node.body[1:]
        return re.sub(r"Pass\(\),? ?", "", ast.dump(parsed, show_empty=True))

    for file in (file for file in FILES if file.suffix == ".py"):
        text = provenance.meaning(file)
        # A body that was a docstring alone is now empty.
        text = re.sub(r"(?m)^( *)((?:def |class |\) -> ).*:)$", r"\1\2\n\1    pass", text)
        assert tree(text) == tree(file.read_text()) and ast.get_docstring(ast.parse(text)) is None, file


@pytest.mark.parametrize(
    ("library", "home"), [("torch", {"neural", "pretrained"}), ("snakemake", set()), ("pandas", {"study"})]
)
def test_heavy_libraries_stay_at_home(library, home):
    assert {
        part_of(file)
        for file in FILES
        if re.search(rf"^\s*(lazy )?(import|from) {library}\b", file.read_text(), re.MULTILINE)
    } == home


def test_planning_a_neural_study_loads_neither_pytorch_nor_pandas():
    program = (
        "import sys; from lrlm_core.study.running.session import Plan, parsing; "
        "corpora = [dict(name='a', generate=dict(language='isolating'))]; "
        "Plan(parsing.parse(dict(name='x', neural=True, corpora=corpora))); "
        "print(*sys.modules)"
    )
    assert not {"torch", "pandas", "matplotlib"} & set(
        subprocess.check_output([sys.executable, "-c", program], text=True).split()
    )


def test_an_ngram_job_loads_nothing_heavy():
    program = (
        "import sys, lrlm_core.study.jobs.training, lrlm_core as l; l.evaluate(l.train('ngram', ['a b']), ['a']); "
        "print(*sys.modules)"
    )
    loaded = set(subprocess.check_output([sys.executable, "-c", program], text=True).split())
    assert not loaded & {"pandas", "scipy", "torch", "seaborn", "pydantic", "sentencepiece", "regex", "tqdm"}
