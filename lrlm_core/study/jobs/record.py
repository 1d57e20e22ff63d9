"""How a study was made: its config, its corpora's checksums, and the versions of what ran it."""

import hashlib
import json
import platform
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypedDict
lazy from importlib import metadata

from lrlm_core import __version__
from lrlm_core._support import files
from lrlm_core.study.jobs.fetching import sha256_of
from lrlm_core.study.jobs.sources import UserFile, as_planned


class CorpusRecord(TypedDict):
    name: str
    licence: str
    credit: str
    fixed_split: bool
    sources: list[tuple[dict[str, Any], list[UserFile]]]  # Each as the config gives it, with its files.


def _origin(source: Mapping[str, Any], found: Sequence[UserFile]) -> dict[str, str]:
    if source["generate"]:
        described = "generated: {language}, {words} words, seed {seed}".format(**source["generate"])
        return {"source": described, "sha256": ""}
    if source["url"]:
        return {"source": source["url"], "sha256": source["sha256"]}
    with as_planned(found) as paths:
        checksums = list(map(sha256_of, paths))
    if len(checksums) == 1:
        return {"source": source["path"], "sha256": checksums[0]}
    joined = hashlib.sha256("".join(checksums).encode()).hexdigest()
    return {"source": f"{source['path']} ({len(checksums)} files; the checksum is of theirs, joined)", "sha256": joined}


def write(output: Path, config: Mapping[str, Any], corpora: list[CorpusRecord], versions: Mapping[str, str]) -> None:
    """Every job checks `versions` against what it really has, and one made with others is stale."""
    tools = {"lrlm": __version__} | {name: metadata.version(name) for name in ("snakemake", "papermill")}
    machine = {"Python": platform.python_version(), "system": f"{platform.system()} {platform.machine()}"}
    record = {
        "config": config,
        "fixed_splits": [corpus["name"] for corpus in corpora if corpus["fixed_split"]],
        "sources": [
            {"corpus": corpus["name"], **_origin(*source), "licence": corpus["licence"], "credit": corpus["credit"]}
            for corpus in corpora
            for source in corpus["sources"]
        ],
        "versions": tools | dict(versions) | machine,
    }
    files.write_text(output, json.dumps(record, indent=1, ensure_ascii=False) + "\n")
