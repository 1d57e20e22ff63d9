"""When to change the rate and when to stop. A schedule is the (share of an epoch, rate) of each pass that was kept."""

import math
from collections.abc import Callable

from lrlm_core.rnn.trainer import Trainer
from lrlm_core.rnn.weights import Weights

Schedule = list[tuple[float, float]]
Validate = Callable[[Weights], float]  # The mean cost of a validation token, in nats.

MOST_EPOCHS = 100
_LEAST_GAIN = 0.007  # In perplexity, as a share, for each `patience` epochs.
_RNNLM_LEAST_GAIN = 0.003  # In log-probability, as a share.


def constant(epochs: float) -> Schedule:
    return [(min(1, epochs - done), 1) for done in range(math.ceil(epochs))]


def _gain_in_store(costs: list[float], patience: int) -> float:
    """The gain of the last epochs or, where gains are shrinking fast, the sum of all to come if they keep on so."""
    gain = min(costs[:-patience]) - min(costs)
    if patience > 1 or len(costs) < 4:  # The first epoch's gain says little of the rest.
        return gain
    before = costs[-3] - costs[-2]
    return gain**2 / (before - gain) if 0 < 2 * gain < before else gain


def until_flat(trainer: Trainer, validate: Validate, rate: float, patience: int) -> tuple[Weights, Schedule]:
    """Keep the rate, since averaging takes the place of decay; stop once validation gains little; keep the best."""
    costs: list[float] = []
    best = None
    while len(costs) < MOST_EPOCHS:
        trainer.train(1, rate)
        costs.append(validate(trainer.result))
        stop = len(costs) > patience and _gain_in_store(costs, patience) < _LEAST_GAIN
        if costs[-1] == min(costs):
            best = trainer.result if stop else trainer.result.copy_to(best)
        if stop:
            break
    assert best is not None
    return best, constant(costs.index(min(costs)) + 1)


def halving(trainer: Trainer, validate: Validate, rate: float, epochs: float) -> tuple[Weights, Schedule]:
    """RNNLM's: undo an epoch that worsens validation, halve the rate from the first small gain, stop at the second."""
    kept, schedule = trainer.weights.copy_to(), []
    last_cost, factor = math.inf, 1.0
    for share, _ in constant(epochs):
        trainer.train(share, rate * factor)
        cost = validate(trainer.weights)
        if cost > last_cost:
            kept.copy_to(trainer.weights)
        else:
            trainer.weights.copy_to(kept)
            schedule.append((share, factor))
        small_gain = cost * (1 + _RNNLM_LEAST_GAIN) > last_cost
        if small_gain and factor < 1:
            break
        factor /= 2 if small_gain or factor < 1 else 1
        last_cost = min(cost, last_cost)
    return kept, schedule
