from itertools import pairwise

import numpy as np

from lrlm_core.text.tokens import BOS


def distribution(model, context):
    """The probability of every token after some words."""
    state = None
    for token in [BOS, *model.vocabulary.ids_of(context)]:
        (state,), log_probs = model.step([state], [token])
    return 10.0 ** log_probs[0].astype(np.float64)


def stepwise_log_probs(model, sentence):
    """What `log_probs` should give, one token at a time."""
    ids, state, scores = [BOS, *model.vocabulary.ids_of(sentence), 2], None, []
    for token, following in pairwise(ids):
        (state,), log_probs = model.step([state], [token])
        scores.append(log_probs[0, following])
    return np.array(scores)
