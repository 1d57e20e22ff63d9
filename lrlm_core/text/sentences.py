"""Splitting paragraphs into sentences."""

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


def split_sentences(line: str) -> list[str]:
    return _BOUNDARY.split(line)


def looks_like_paragraphs(lines: list[str]) -> bool:
    """Whether lines hold one and a half sentences or more on average, by an even sample of them."""
    sample = lines[:: len(lines) // 2000 + 1]
    breaks = sum(len(split_sentences(line)) - 1 for line in sample)
    return breaks >= max(2, len(sample) / 2)
