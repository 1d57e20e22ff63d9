"""The model families by name, each imported only when it is used, and loading a model of any of them."""

from importlib.util import find_spec
from pathlib import Path

from lrlm_core._support import storage
from lrlm_core._support.files import StrPath
from lrlm_core._support.imports import resolve
from lrlm_core._support.storage import Arrays, Header
from lrlm_core.errors import LrlmError
from lrlm_core.model import Model, is_arpa
from lrlm_core.text.vocabulary import Vocabulary

TRAINABLE = {
    "ngram": "lrlm_core.ngram.model:NgramModel",
    "rnn": "lrlm_core.rnn.model:RnnModel",
    "ffnn": "lrlm_core.neural.model:FeedForwardModel",
    "lstm": "lrlm_core.neural.model:LstmModel",
    "transformer": "lrlm_core.neural.model:TransformerModel",
    "pretrained": "lrlm_core.pretrained.model:PretrainedModel",
}
_HOLDS_ARPA = "lrlm_core.ngram.arpa_reading:holds_arpa"
_DERIVED = {"mixture": "lrlm_core.mixing.mixture:Mixture", "word-mixture": "lrlm_core.mixing.word_mixture:WordMixture"}


def declared(name: str, among: dict[str, str] = TRAINABLE) -> type[Model]:
    """A family's class, for its settings and its costs. The libraries that it trains with need not be installed."""
    if name not in among:
        raise LrlmError(f"there is no model family {name!r}; choose from {', '.join(among)}")
    return resolve(among[name])


def family(name: str, among: dict[str, str] = TRAINABLE) -> type[Model]:
    """A family's class, ready to train and to score."""
    kind = declared(name, among)
    for library, extra in kind.libraries.items():
        if find_spec(library) is None:
            raise LrlmError(f'the family {name} needs {library}; in a copy of lrlm, run: pip install ".[{extra}]"')
    return kind


def unpack(header: Header, arrays: Arrays) -> Model:
    """The inverse of `Model.packed`."""
    kind = family(header["family"], TRAINABLE | _DERIVED)
    vocabulary = Vocabulary.restore(header["vocabulary"], storage.part("vocabulary", arrays))
    return kind.restore(vocabulary, header["info"], storage.part("model", arrays))


def vocabulary_of(path: StrPath) -> Vocabulary:
    """A native model's, without the time that it takes to load its family."""
    with storage.reading(path, "model") as (header, arrays):
        return Vocabulary.restore(header["vocabulary"], storage.part("vocabulary", arrays))


def holds_model(path: StrPath) -> bool:
    """Whether a file is meant for `load`, as opposed to being text."""
    if is_arpa(path) or storage.is_container(path):
        return True
    return Path(path).is_file() and Path(path).stat().st_size > 0 and resolve(_HOLDS_ARPA)(path)


def load(path: StrPath) -> Model:
    """Open a model of any family.

    Args:
        path: A native model, which opens by memory map, or an ARPA file of any name, gzipped or not.

    Returns:
        The model, which every other call takes in place of a path.

    Example:
        >>> lrlm.train("ngram", ["ngiya ekhaya"]).save("tiny.lm")
        >>> lrlm.load("tiny.lm").family
        'ngram'
    """
    if not storage.is_container(path) and holds_model(path):
        return family("ngram").load_arpa(path)  # type: ignore[attr-defined]
    with storage.reading(path, "model") as contents:
        return unpack(*contents)
