"""How lrlm 0.1 prepared text. Never edit this: its models must go on seeing text as they were trained on it."""

import html
import unicodedata

import regex

_ENTITY = regex.compile(r"&#?\w{2,8};")
_VARIANT = regex.compile(r"[’‘ʼ`´ʹ′ŉ‐‑ﬀ-ﬆ\p{Z}\p{Cc}\p{Cf}--[ \n\u200c\u200d]]", regex.V1)
_SPELLINGS = dict.fromkeys("’‘ʼ`´ʹ′", "'") | dict.fromkeys("‐‑", "-") | {"ŉ": " 'n "}
# The Afrikaans article, as some tokenisers leave it. In Xitsonga, ' n'wana is a quote and a word.
_DETACHED_ARTICLE = regex.compile(r"'(?<![\p{L}\p{M}\p{N}]') ([nN])(?![\p{L}\p{M}\p{N}]|['-]\p{L})")
_RUN = r"[\p{L}\p{N}][\p{L}\p{M}\p{N}\u200c\u200d]*+"
_TOKEN = regex.compile(
    rf"""
    (?P<word>
        <unk>
      | (?: https?:// | www\. ) [\w/.?=&%\#~+-]* [\w/]
      | ^ \w [\w.+-]*+ @ [\w-]++ (?: \. [\w-]++ )+
      | '[nN] (?! [\p{{L}}\p{{M}}\p{{N}}] | ['-]\p{{L}} )
      | {_RUN} (?: (?: ['-] | (?<=\d) [.,:/] (?=\d) ) {_RUN} )*+
    )
    | \.{{2,}} | \S
    """,
    regex.VERBOSE,
)
_TITLES = (
    "Adv|Capt|Cllr|Col|Dkt|Dok|Dr|Ds|Gen|Gq|Hon|Jnr|Lt|Maj|Me|Mej|Mev|Mfu|Mfund|Min|Mk|Mna|Mnr|Mnu|Mnum|Mnz|Mof|Moh|Mong|"
    "Mr|Mrs|Ms|Ng|Ngk|Njing|Nk|Nkk|Nks|Nksk|Nksz|No|Nr|Pres|Prof|Rev|Sgt|Slz|Snr|Sol|St|Tat|Vol"
)
_ABBREVIATION = rf"(?<!\p{{Lu}})(?:{_TITLES}|\p{{Lu}})|\b(?:bv|e\.g|i\.e|isb|vs|mnr|mev|me|dr|prof|adv|no|nr)|^\s*\d+"
_BOUNDARY = regex.compile(
    rf"""
    [.!?…] (?<! (?:{_ABBREVIATION}) \. )
    (?: [.!?…"”’'»)\]]{{0,8}} \K \s+ (?= ["“‘'«(\[]* \p{{Lu}} | ['’‘ʼ]n \s \p{{Lu}} )
      | (?<= \p{{Ll}}{{2}} . ) \K (?= \p{{Lu}} \p{{L}} )  # Glued by PDF extraction, as in ekhaya.Uthe
    )""",
    regex.VERBOSE,
)
FINISHED = regex.compile(r"""(?r)[.!?…]["”’'»)\]]*\s*$""")


def _respell(match: regex.Match[str]) -> str:
    character = match[0]
    category = unicodedata.category(character)
    if character in _SPELLINGS:
        return _SPELLINGS[character]
    if category == "Ll":  # A ligature from a PDF.
        return unicodedata.normalize("NFKC", character)
    return "" if category == "Cf" else " "


def normalise(text: str) -> str:
    """One apostrophe, one hyphen, one space, and no invisible characters. Newlines stay, and none is added."""
    text = _ENTITY.sub(lambda match: _unescape(match[0]), text)
    return _DETACHED_ARTICLE.sub(r"'\1", _VARIANT.sub(_respell, text))


def _unescape(entity: str) -> str:
    plain = html.unescape(entity)
    return plain.replace("\n", " ") if len(plain) == 1 else entity


def fold(text: str, *, lower: bool) -> str:
    return unicodedata.normalize("NFC", text.lower() if lower else text)


def tokenise(chunk: str, *, lower: bool, punctuation: bool) -> str:
    """The tokens of a normalised run of non-space characters, in NFC, with spaces between them."""
    chunk = fold(chunk, lower=lower)
    if chunk.isalpha():
        return chunk
    return " ".join(match[0] for match in _TOKEN.finditer(chunk) if punctuation or match["word"])


def split_sentences(line: str) -> list[str]:
    return _BOUNDARY.split(line)
