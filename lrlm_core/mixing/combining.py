"""Making one model of several: those of one unit are mixed token by token, and the units then word by word."""

import math
from collections.abc import Callable, Sequence

from lrlm_core.errors import LrlmError
from lrlm_core.mixing.combination import Combination, checked_weights
from lrlm_core.mixing.mixture import Mixture
from lrlm_core.mixing.reading import first_sentences, fit_adapting
from lrlm_core.mixing.word_mixture import WordMixture
from lrlm_core.model import Model
from lrlm_core.text.tokens import Tokens
from lrlm_core.text.vocabulary import Vocabulary

_WITHIN_A_UNIT = 40_000  # Tokens: enough for a few weights. All the text is then scored for those across units.


def combine(
    models: Sequence[Model], weights: Sequence[float] | None, read_valid: Callable[[Vocabulary], Tokens] | None
) -> Combination:
    """Its `weights` has one for each of these models, in their order."""
    given = checked_weights(models, weights)
    if any(isinstance(model, WordMixture) for model in models):
        raise LrlmError("a mixture of different units cannot be mixed again; mix all the models in one command")
    units: dict[bytes, list[int]] = {}
    for index, model in enumerate(models):
        units.setdefault(model.vocabulary.lexicon.text() if model.vocabulary.subwords else b"", []).append(index)
    groups = list(units.values())
    parts = [
        Mixture([models[i] for i in group], given[group] if given[group].any() else None)
        if group[1:]
        else models[group[0]]
        for group in groups
    ]
    made = [part for part, group in zip(parts, groups, strict=True) if group[1:] and isinstance(part, Combination)]
    if groups[1:]:
        made.append(WordMixture(parts, [float(given[group].sum()) for group in groups]))
    if read_valid:
        valid = read_valid(made[-1].vocabulary)
        for mixture in made:
            mixture.fit_weights(valid if mixture is made[-1] else first_sentences(mixture, valid, _WITHIN_A_UNIT))
            fit_adapting(mixture, valid, math.inf)
    if groups[1:]:
        made[-1].info["groups"] = groups
    return made[-1]
