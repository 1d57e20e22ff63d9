"""The model families by name, each imported only when it is used, and loading a model of any of them."""

from importlib import import_module

from lrlm_core._support import storage
from lrlm_core._support.storage import Arrays, Header, StrPath
from lrlm_core.errors import LrlmError
from lrlm_core.model import Model, is_arpa
from lrlm_core.text.vocabulary import Vocabulary

TRAINABLE = {
    "ngram": "lrlm_core.ngram.model:NgramModel",
    "rnn": "lrlm_core.rnn.model:RnnModel",
    "ffnn": "lrlm_core.neural.model:FeedForwardModel",
    "lstm": "lrlm_core.neural.model:LstmModel",
    "transformer": "lrlm_core.neural.model:TransformerModel",
}
_DERIVED = {"mixture": "lrlm_core.mixing.mixture:Mixture"}


def family(name: str, among: dict[str, str] = TRAINABLE) -> type[Model]:
    if name not in among:
        raise LrlmError(f"there is no model family {name!r}; choose from {', '.join(among)}")
    module, _, attribute = among[name].partition(":")
    return getattr(import_module(module), attribute)


def unpack(header: Header, arrays: Arrays) -> Model:
    """The inverse of `Model.packed`."""
    vocabulary = Vocabulary.restore(header["vocabulary"], storage.part("vocabulary", arrays))
    return family(header["family"], TRAINABLE | _DERIVED).restore(
        vocabulary, header["info"], storage.part("model", arrays)
    )


def load(path: StrPath) -> Model:
    """Open a native model by memory map, or read an ARPA file if the name ends in .arpa or .arpa.gz."""
    if is_arpa(path):
        return family("ngram").load_arpa(path)  # type: ignore[attr-defined]
    with storage.reading(path, "model") as contents:
        return unpack(*contents)
