"""The sections that a study's tables allow."""

from collections.abc import Callable

from lrlm_core.study.analysis.results import Results
from lrlm_core.study.report import (
    comparison_sections,
    corpus_sections,
    final_section,
    ngram_sections,
    rnn_sections,
    subword_sections,
)
from lrlm_core.study.report.blocks import Section

# In the order of their findings. Each is named after the table that it needs.
_SECTIONS: list[Callable[[Results], Section]] = [
    final_section.final,
    corpus_sections.corpora,
    ngram_sections.ngram,
    ngram_sections.smoothing,
    rnn_sections.rnn,
    rnn_sections.depth,
    rnn_sections.recipes,
    rnn_sections.punctuation,
    comparison_sections.interpolation,
    comparison_sections.data_size,
    subword_sections.subwords,
    subword_sections.families,
    subword_sections.learning_curves,
    subword_sections.transfer,
    subword_sections.keyboard,
    corpus_sections.cleaning,
]


def build(results: Results) -> dict[str, Section]:
    built = {make.__name__: make(results) for make in _SECTIONS if make.__name__ in results}
    return built | {"method": corpus_sections.method(results)}
