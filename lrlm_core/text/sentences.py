"""Splitting paragraphs into sentences, and telling when that is needed."""

import regex

# Titles and other abbreviations of South Africa's languages that a capital often follows. The Nguni languages glue a
# prefix to a title, as in uMnu. and noDkt.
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
_FINISHED = regex.compile(r"""(?r)[.!?…]["”’'»)\]]*\s*$""")
_NARROWEST, _WIDEST = 30, 140  # Margins, in characters.
_FULL = 0.75  # Of the margin: a long word may not have fitted.


def split_sentences(line: str) -> list[str]:
    return _BOUNDARY.split(line)


def unwrap(lines: list[str]) -> list[str]:
    """Rejoin paragraphs that were broken at a margin, as mail and PDFs do. Other text is left as it is.

    The sign is that most lines are nearly of one width, which sentences never are, and that those stop mid-sentence.
    """
    widths = sorted(len(line.rstrip()) for line in lines if line.strip())
    margin = widths[len(widths) * 9 // 10] if widths else 0
    full = [_FULL * margin <= len(line.rstrip()) <= margin / _FULL for line in lines]
    unfinished = sum(is_full and not _FINISHED.match(line) for line, is_full in zip(lines, full, strict=True))
    if not (_NARROWEST <= margin <= _WIDEST and unfinished > max(3, len(widths) / 2)):
        return lines
    if len(split_sentences(" ".join(lines[:400]))) < min(len(widths), 400) / 10:  # As in a list of prompts.
        return lines
    paragraphs: list[list[str]] = []
    for line, after_full in zip(lines, [False, *full], strict=False):
        if not (line.strip() and paragraphs and paragraphs[-1][-1] and (after_full or line.lstrip()[0].islower())):
            paragraphs.append([])
        paragraphs[-1].append(line.strip())
    return list(map(" ".join, paragraphs))


def looks_like_paragraphs(lines: list[str]) -> bool:
    """Whether lines, once unwrapped, hold one and a half sentences or more on average, by an even sample of them."""
    lines = [line for line in unwrap(lines) if line.strip()]
    sample = lines[:: len(lines) // 2000 + 1]
    breaks = sum(len(split_sentences(line)) - 1 for line in sample)
    return breaks >= max(2, len(sample) / 2)
