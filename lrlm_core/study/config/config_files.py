"""Faults in a config's file that loading it would hide, or report with a traceback."""

from pathlib import Path

import yaml

from lrlm_core._support.files import StrPath
from lrlm_core.errors import LrlmError


def check(path: StrPath) -> None:
    """Refuse a file that is not YAML, or that gives a key twice, of which YAML would silently keep the last."""
    try:
        nodes = [yaml.compose(Path(path).read_text(encoding="utf-8-sig"))]
    except UnicodeDecodeError:
        raise LrlmError(f"{path} is not UTF-8; save it as UTF-8") from None
    except yaml.YAMLError as error:
        raise LrlmError(f"{path} is not valid YAML (indent with spaces, and quote odd text): {error}") from None
    if not isinstance(nodes[0], yaml.MappingNode):
        raise LrlmError(f"{path} holds no settings; `lrlm init` writes a config to start from")
    seen = set()
    for node in nodes:
        if isinstance(node, yaml.MappingNode) and id(node) not in seen:
            keys = [key.value for key, _ in node.value]
            for index, (key, value) in enumerate(node.value):
                if key.value in keys[:index]:
                    raise LrlmError(f"{path}, line {key.start_mark.line + 1}: the key {key.value} is given twice")
                nodes.append(value)
        elif isinstance(node, yaml.SequenceNode) and id(node) not in seen:
            nodes += node.value
        seen.add(id(node))
