"""Feed-forward, LSTM and Transformer models. This is the only package that imports PyTorch."""

from importlib.util import find_spec

from lrlm_core.errors import LrlmError

if find_spec("torch") is None:
    raise LrlmError(
        'the ffnn, lstm and transformer models need PyTorch; in a copy of lrlm, run: pip install ".[neural]"'
    )
