"""Opening Hugging Face models: from the Hub, from a folder, or from a saved model. No model's own code is ever run."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

os.environ["USE_HUB_KERNELS"] = "NO"  # Transformers would otherwise fetch and run code for some architectures.

import torch
import transformers
from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer

from lrlm_core._support.storage import Arrays, Header
from lrlm_core.errors import LrlmError
from lrlm_core.neural import devices
from lrlm_core.pretrained.network import Causal
from lrlm_core.text.tokenisers import Tokeniser
from lrlm_core.text.vocabulary import Vocabulary

# A config may name code to run: its own classes, or a kernel to fetch from the Hub.
_NAMES_CODE = "auto_map", "attn_implementation", "_attn_implementation", "experts_implementation", "quantization_config"


@contextmanager
def _opening(name: str) -> Iterator[str]:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        yield str(Path(name).expanduser()) if name.startswith("~") else name
    except (OSError, ValueError, KeyError, AttributeError) as error:
        reason = "it needs code of its own, which lrlm never runs" if "trust_remote_code" in str(error) else str(error)
        raise LrlmError(f"{name} cannot be opened as a causal model: {reason.splitlines()[0]}") from error


def _config(stated: Header) -> transformers.PretrainedConfig:
    """Only the architectures that Transformers itself ships can be named here."""

    def without_code(part: Header) -> Header:
        kept = ((key, value) for key, value in part.items() if key not in _NAMES_CODE and not key.startswith("_"))
        return {key: without_code(value) if isinstance(value, dict) else value for key, value in kept}

    return AutoConfig.for_model(**without_code(stated))


def tokeniser(name: str) -> Tokeniser:
    with _opening(name) as place:
        AutoConfig.from_pretrained(place, trust_remote_code=False)  # Its errors are the clearer.
        return Tokeniser(
            AutoTokenizer.from_pretrained(place, trust_remote_code=False).backend_tokenizer.to_str().encode()
        )


def network(name: str, vocabulary: Vocabulary) -> Causal:
    with _opening(name) as place:
        stated = AutoConfig.from_pretrained(place, trust_remote_code=False)
        if getattr(stated, "quantization_config", None):
            raise ValueError("its weights are quantised; name the model that it was made from")
        config = json.loads(stated.to_json_string(use_diff=False))
        model, loading = AutoModelForCausalLM.from_pretrained(
            place, config=_config(config), dtype=torch.float32, trust_remote_code=False, output_loading_info=True
        )
        if loading["missing_keys"]:
            raise ValueError(f"it lacks weights such as {min(loading['missing_keys'])}")
        marks = AutoTokenizer.from_pretrained(place, trust_remote_code=False)
    start = marks.eos_token_id if marks.bos_token_id is None else marks.bos_token_id
    source = {"config": config, "start": start, "revision": getattr(stated, "_commit_hash", None)}
    return _checked(Causal(model, vocabulary, source), name)


def _checked(causal: Causal, name: str) -> Causal:
    """Transformers also opens masked models such as RoBERTa, which would see the words that they are scored on."""
    with devices.scoring():
        logits, _ = causal.eval()(torch.tensor([[1, 10, 11], [1, 10, 12]]))
    if not torch.allclose(logits[0, :2], logits[1, :2], atol=1e-3):
        raise LrlmError(f"{name} is not a causal model: its predictions depend on later tokens")
    return causal


@devices.naming_memory_faults()
def restore(source: Header, vocabulary: Vocabulary, arrays: Arrays) -> Causal:
    model = AutoModelForCausalLM.from_config(_config(source["config"]), dtype=torch.float32, trust_remote_code=False)
    causal = Causal(model, vocabulary, source)
    if arrays.keys() != causal.distinct_weights().keys():
        raise LrlmError(
            f"this model's weights do not fit Transformers {transformers.__version__}; install an earlier one"
        )
    causal.load_state_dict({name: torch.tensor(array) for name, array in arrays.items()}, strict=False)
    return causal.to(devices.choose("auto"))
