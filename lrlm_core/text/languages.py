"""What only the language can tell, from languages.toml."""

import re
import tomllib
from pathlib import Path
from typing import Any

from lrlm_core._support import notes


def rules_of(language: str | None) -> dict[str, Any]:
    """The fields of `Spelling` that come from a language's code."""
    known = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    code = re.split("[-_]", language or "")[0].lower()
    own: dict[str, Any] = next((rules for rules in known.values() if code in rules.get("codes", ())), {})
    if language and not own:
        notes.tell(f"note: lrlm has no rules that are particular to the language {language}; the general ones apply")
    return {
        "abbreviations": tuple(f"{known['every']['abbreviations']} {own.get('abbreviations', '')}".split()),
        "stops": own.get("stops", ""),
        "lower_case": tuple(own.get("lower_case", ())),
    }
