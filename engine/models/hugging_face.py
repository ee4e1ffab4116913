"""Any causal language model of the transformers library. It needs the `hf` extra."""

import inspect
import re
from collections.abc import Sequence
from copy import copy, deepcopy
from functools import cached_property, partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from engine.core import progress
from engine.core.arrays import Floats, Ints
from engine.core.errors import DecodelabError
from engine.core.language_model import LanguageModel, Likelihood
from engine.core.scores import Output

PREFIX = "hf:"
# Scoring holds a row of the vocabulary for each token of a batch.
TOKENS_IN_A_BATCH = 512
# For a product with this many rows, oneDNN beats the default BLAS, which repacks the weights each time.
FEW_ROWS = range(3, 33)


def is_hugging_face(name: str) -> bool:
    """True of a folder, of "hf:name", and of an "owner/name" that cannot be meant as a model file."""
    path = Path(name)
    if name.startswith(PREFIX) or (path / "config.json").is_file():
        return True
    named = re.fullmatch(r"\w[\w.-]*/[\w.-]+", name) is not None
    return named and not path.exists() and path.suffix not in (".model", ".json", ".gz")


def load_hugging_face(name: str) -> "HuggingFaceModel":
    """Only safetensors weights are read, and a model's own code is never run."""
    name = name.removeprefix(PREFIX)
    if not (find_spec("transformers") and find_spec("torch")):
        raise DecodelabError(
            f"{name} is taken for a Hugging Face model, which needs an extra: pip install 'decodelab[hf]'"
        )
    progress.report(f"Loading {name}")
    import torch
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        network, loaded = transformers.AutoModelForCausalLM.from_pretrained(
            name, trust_remote_code=False, use_safetensors=True, dtype=torch.float32, output_loading_info=True
        )
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
    except Exception as error:  # The hub, safetensors and each model's class all raise their own.
        reason = str(error).strip().partition("\n")[0]
        raise DecodelabError(f"{name}: cannot load it as a Hugging Face causal model. {reason}") from None
    if loaded["missing_keys"]:
        raise DecodelabError(
            f"{name}: not a whole causal language model. It has no weights for {min(loaded['missing_keys'])}."
        )
    return HuggingFaceModel(network, tokenizer)


class Reading(NamedTuple):
    tokens: Any
    cache: Any
    """The keys and values of every layer; None for a model that must read its whole text again."""
    log_probabilities: Any
    hidden: Any


class HuggingFaceModel(LanguageModel[Reading]):
    def __init__(self, network: Any, tokenizer: Any) -> None:
        import torch

        self._torch, self.network, self.tokenizer = torch, network.eval(), tokenizer
        _speed_up_small_batches(network)
        # What the cache is called depends on the model and on the version of transformers.
        takes = inspect.signature(network.forward).parameters
        self._cache_name = "cache" if "cache" in takes else "past_key_values"
        self._arguments = {"logits_to_keep": 1} if "logits_to_keep" in takes else {}
        config = network.config.get_text_config()
        self.vocabulary = _Pieces(tokenizer, config.vocab_size)
        ends = network.generation_config.eos_token_id
        self.ends = () if ends is None else tuple(np.atleast_1d(ends).tolist())
        start = tokenizer.bos_token_id
        self._opening: Output = (start,) if tokenizer.encode("a")[:1] == [start] else ()
        self._empty: Output = self.ends[:1] if start is None else (start,)
        positions = getattr(config, "max_position_embeddings", None)
        self.context = positions - len(self._opening) if positions and positions > 0 else None

    def encode(self, text: str) -> Output:
        # A stray byte on the command line arrives as a lone surrogate, which the tokenizer refuses.
        text = text.encode(errors="replace").decode()
        return tuple(self.tokenizer.encode(text, add_special_tokens=False))

    def decode(self, tokens: Output) -> str:
        return str(self.tokenizer.decode(list(tokens), clean_up_tokenization_spaces=False))

    def read(self, prompt: Output) -> Reading:
        if not (prompt or self._empty):
            raise DecodelabError("This model has no token to start from, so it needs a prompt.")
        tokens = self._torch.tensor([(*self._opening, *prompt) if prompt else self._empty])
        return self._reading(tokens, tokens, None)

    def take(self, memory: Reading, rows: Ints) -> Reading:
        if np.array_equal(rows, np.arange(len(memory.tokens))):
            return memory
        chosen, cache = self._torch.tensor(rows), _forked(memory.cache)
        if cache is not None:
            cache.reorder_cache(chosen)
        return Reading(memory.tokens[chosen], cache, memory.log_probabilities[chosen], memory.hidden[chosen])

    def feed(self, memory: Reading, tokens: Ints) -> Reading:
        new = self._torch.tensor(tokens)[:, None]
        whole = self._torch.cat((memory.tokens, new), dim=1)
        return self._reading(whole, whole if memory.cache is None else new, _forked(memory.cache))

    def log_probabilities(self, memory: Reading) -> Floats:
        table: Floats = memory.log_probabilities.numpy()
        return table

    def hidden(self, memory: Reading) -> Floats:
        vectors: Floats = memory.hidden[:, -1].numpy()
        return vectors

    def hidden_of_prompt(self, prompt: Output) -> Floats:
        vectors: Floats = self.read(prompt).hidden[0, len(self._opening) :].numpy()
        return vectors

    def likelihood(self, texts: Sequence[Output]) -> Likelihood:
        """A text longer than the context is read in stretches, each on its own."""
        span = min(self.context or TOKENS_IN_A_BATCH, 4 * TOKENS_IN_A_BATCH)
        whole = [(*self._empty, *text, *self.ends[:1]) for text in texts]
        stretches = [text[at : at + span + 1] for text in whole for at in range(0, len(text) - 1, span)]
        stretches.sort(key=len, reverse=True)
        total, done = 0.0, 0
        while done < len(stretches):
            progress.report("Scoring text", done, len(stretches))
            batch = stretches[done : done + max(1, TOKENS_IN_A_BATCH // len(stretches[done]))]
            total += self._summed(batch)
            done += len(batch)
        return Likelihood(total, sum(len(stretch) - 1 for stretch in stretches))

    def _summed(self, texts: list[Output]) -> float:
        # Padding on the right needs no mask: no token sees what follows it.
        tokens = self._torch.tensor([(*text, *[-1] * (len(texts[0]) - len(text))) for text in texts])
        with self._torch.inference_mode():
            logits = self.network(input_ids=tokens[:, :-1].clamp(min=0), use_cache=False).logits
            loss = self._torch.nn.functional.cross_entropy(
                logits.flatten(0, 1), tokens[:, 1:].flatten(), ignore_index=-1, reduction="sum"
            )
        return -float(loss)

    def _reading(self, whole: Any, unread: Any, cache: Any) -> Reading:
        arguments = self._arguments if cache is None else {**self._arguments, self._cache_name: cache}
        with self._torch.inference_mode():
            answer = self.network(input_ids=unread, use_cache=True, output_hidden_states=True, **arguments)
            table = answer.logits[:, -1].float().log_softmax(-1)
        return Reading(whole, answer.get(self._cache_name), table, answer.hidden_states[-1].float())


def _speed_up_small_batches(network: Any) -> None:
    """Send a beam's few rows through oneDNN. The weights and their precision stay as they are."""
    import torch
    from transformers.pytorch_utils import Conv1D

    def product(layer: Any, inputs: Any) -> Any:
        weight = layer.weight.T if type(layer) is Conv1D else layer.weight
        rows = inputs.reshape(-1, inputs.shape[-1])
        if len(rows) not in FEW_ROWS or not (rows.is_cpu and weight.dtype == torch.float32):
            return torch.nn.functional.linear(inputs, weight, layer.bias)
        outputs = torch.nn.functional.linear(rows.to_mkldnn(), weight, layer.bias).to_dense()
        return outputs.view(*inputs.shape[:-1], -1)

    if torch.backends.mkldnn.is_available():
        for layer in network.modules():
            if type(layer) is Conv1D:
                layer.weight.data = layer.weight.data.T.contiguous().T
            if type(layer) in (Conv1D, torch.nn.Linear):
                layer.forward = partial(product, layer)


def _forked(cache: Any) -> Any:
    """A cache that can be changed while the original stays as it is."""
    from transformers.cache_utils import DynamicLayer

    if cache is None or any(type(layer) is not DynamicLayer for layer in getattr(cache, "layers", [None])):
        return deepcopy(cache)
    # These layers replace their tensors and never write into them, so the tensors can be shared.
    fork = copy(cache)
    fork.layers = [copy(layer) for layer in cache.layers]
    return fork


class _Pieces(Sequence[str]):
    """The text of each token, worked out when it is asked for."""

    def __init__(self, tokenizer: Any, count: int) -> None:
        self._tokenizer, self._count = tokenizer, count

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, token: Any) -> Any:
        if not 0 <= token < self._count:
            raise IndexError(token)
        # Some tokenizers drop a token's leading space unless another token comes before it.
        anchor, shown = self._anchor
        text = self._tokenizer.decode([*anchor, int(token)], clean_up_tokenization_spaces=False)
        return text.removeprefix(shown)

    @cached_property
    def _anchor(self) -> tuple[list[int], str]:
        tokens = self._tokenizer.encode("a", add_special_tokens=False)
        return tokens, self._tokenizer.decode(tokens)
