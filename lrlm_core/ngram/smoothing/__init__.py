"""Smoothing methods, by name. The formulas are those of Chen and Goodman (1999)."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from lrlm_core.errors import LrlmError
from lrlm_core.ngram.smoothing import additive, fitted, good_turing, interpolation, kneser_ney, relative
from lrlm_core.ngram.smoothing.base import Estimate, Evidence


class Method(NamedTuple):
    estimates: Callable[..., Iterator[Estimate]]  # Takes the evidence; yields one estimate for each order, from 1 up.
    needs_validation: bool = False
    normalised: bool = True
    largest_parameter: float | None = None  # Set where the name may end in a number, as absolute-0.75 does.


METHODS = {
    "modified-kneser-ney": Method(partial(kneser_ney.kneser_ney, modified=True)),
    "modified-kneser-ney-backoff": Method(partial(kneser_ney.kneser_ney, modified=True, backs_off=True)),
    "kneser-ney": Method(partial(kneser_ney.kneser_ney, modified=False)),
    "kneser-ney-backoff": Method(partial(kneser_ney.kneser_ney, modified=False, backs_off=True)),
    "fitted-kneser-ney": Method(fitted.fitted_kneser_ney, needs_validation=True),
    "absolute": Method(kneser_ney.absolute, largest_parameter=1),
    "witten-bell": Method(interpolation.witten_bell),
    "jelinek-mercer": Method(interpolation.jelinek_mercer, needs_validation=True),
    "linear-interpolation": Method(interpolation.linear),
    "katz": Method(good_turing.katz),
    "good-turing": Method(good_turing.good_turing),
    "additive": Method(additive.additive, largest_parameter=1000),
    "maximum-likelihood": Method(relative.maximum_likelihood),
    "stupid-backoff": Method(relative.stupid_backoff, normalised=False, largest_parameter=1),
}


def find_method(name: str) -> Method:
    if name in METHODS:
        return METHODS[name]
    match = re.fullmatch(r"(.*)-(\d*\.?\d+)", name)
    if not match or match[1] not in METHODS or (largest := METHODS[match[1]].largest_parameter) is None:
        raise LrlmError(f"there is no smoothing method {name!r}; choose from {', '.join(METHODS)}")
    method, parameter = METHODS[match[1]], float(match[2])
    if not 0 < parameter <= largest:
        raise LrlmError(f"the number in {name!r} must be above 0 and at most {largest}")
    return method._replace(estimates=lambda evidence: method.estimates(evidence, parameter))


__all__ = ["METHODS", "Estimate", "Evidence", "Method", "find_method"]
