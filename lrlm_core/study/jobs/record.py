"""How a study was made: its config, its corpora's checksums, and the versions of what ran it."""

import hashlib
import json
import platform
from collections.abc import Mapping
from importlib import metadata
from pathlib import Path
from typing import Any

from lrlm_core._support import files, provenance
from lrlm_core.study.jobs.fetching import sha256_of
from lrlm_core.text import reading

_PACKAGES = "lrlm", "snakemake", "numpy", "scipy", "sentencepiece", "pandas", "seaborn", "papermill"


def _origin(source: Mapping[str, Any]) -> dict[str, str]:
    if source["generate"]:
        return {
            "source": "generated: {language}, {words} words, seed {seed}".format(**source["generate"]),
            "sha256": "",
        }
    if source["url"]:
        return {"source": source["url"], "sha256": source["sha256"]}
    checksums = list(map(sha256_of, reading.find_files(source["path"])))
    if len(checksums) == 1:
        return {"source": source["path"], "sha256": checksums[0]}
    joined = hashlib.sha256("".join(checksums).encode()).hexdigest()
    return {"source": f"{source['path']} ({len(checksums)} files; the checksum is of theirs, joined)", "sha256": joined}


def write(output: Path, config: Mapping[str, Any], corpora: list[Mapping[str, Any]], neural: bool) -> None:
    versions = {name: metadata.version(name) for name in (*_PACKAGES, *["torch"] * neural)}
    record = {
        "config": config,
        "sources": [
            {"corpus": corpus["name"], **_origin(source), "licence": corpus["licence"], "credit": corpus["credit"]}
            for corpus in corpora
            for source in (*corpus["sources"], *corpus["test"])
        ],
        "versions": versions
        | {
            "lrlm source digest": provenance.package_digest(),
            "Python": platform.python_version(),
            "system": f"{platform.system()} {platform.machine()}",
        },
    }
    files.write_text(output, json.dumps(record, indent=1, ensure_ascii=False) + "\n")
