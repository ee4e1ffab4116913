"""Any causal language model of the transformers library. It needs the `hf` extra."""

import inspect
from collections.abc import Sequence
from copy import copy
from functools import cached_property
from itertools import cycle, islice
from typing import Any, NamedTuple, Self

import numpy as np

from engine.core import progress
from engine.core.arrays import Floats, Ints
from engine.core.errors import DecodelabError
from engine.core.language_model import FramedPrompt, LanguageModel, Likelihood
from engine.core.run import first_difference
from engine.core.scores import Output
from engine.core.surrogates import without_surrogates
from engine.models.lm.transformer_cache import can_shorten, forked, shortened, with_rows
from engine.models.lm.transformer_tokens import TokenTexts, chat_text, opening_tokens, text_borders
from engine.models.transformers_loading import evaluating

# Scoring holds a row of the vocabulary for each token of a batch.
TOKENS_IN_A_BATCH = 512
# A pass over this many more tokens costs far less than a pass for each.
GUESSED_TOKENS = 7
# Each hidden unit's usual size is measured on this.
USUAL_TEXT = (
    "The ferry left at 7:40, and by noon we could no longer see land. Was anyone worried? "
    '"Not yet," said the cook, who had crossed many times.\n'
    "Prices rose by 3% last year (mostly for fuel), so the council voted to build a bridge instead."
)
_CACHE_NAMES = ("past_key_values", "cache_params", "cache")
_CONTEXT_NAMES = ("max_position_embeddings", "max_seq_len", "max_target_positions")


class TransformerState(NamedTuple):
    """What the model keeps of a batch of texts. The arrays are PyTorch tensors."""

    tokens: Any
    cache: Any
    """The keys and values of every layer; None for a model that must read its whole text again."""
    log_probabilities: Any
    hidden: Any
    """None unless they were asked for, through `with_hidden`."""
    ahead: TransformerState | None = None
    """The state after one more token, which was guessed."""


class HuggingFaceModel(LanguageModel[TransformerState]):
    """A transformers network and its tokenizer, with a key-value cache for each batch of texts.

    The network is only ever called. It stays on its device, in its precision and in its mode.
    """

    def __init__(self, network: Any, tokenizer: Any) -> None:
        import torch

        self._torch, self.network, self.tokenizer = torch, network, tokenizer
        self._takes = inspect.signature(network.forward).parameters
        self._cache_name = next((name for name in _CACHE_NAMES if name in self._takes), _CACHE_NAMES[0])
        # RoBERTa and its kin number their own positions, and do not start at 0.
        numbers_itself = any(hasattr(one, "create_position_ids_from_input_ids") for one in network.modules())
        self._wants_positions = "position_ids" in self._takes and not numbers_itself
        self._keeps_hidden = False
        self.has_chat_template = bool(tokenizer.chat_template) and not network.config.is_encoder_decoder
        self._embedded = network.get_input_embeddings().weight.shape[0]
        config = network.config.get_text_config(decoder=True)
        self.vocabulary: TokenTexts = TokenTexts(tokenizer, config.vocab_size)
        declared = network.generation_config.eos_token_id
        ends = [] if declared is None else np.atleast_1d(declared).tolist()
        self.ends = tuple(token for token in ends if 0 <= token < config.vocab_size)
        lengths = [getattr(config, name, None) or 0 for name in _CONTEXT_NAMES]
        self._positions = next((length for length in lengths if length > 0), None)
        if self._positions and numbers_itself and config.model_type.endswith(("bert", "berta")):
            # Their first position follows the number of the padding token.
            self._positions -= config.pad_token_id + 1
        self._usual_opening = opening_tokens(tokenizer)
        self._open_with(self._usual_opening)
        self._usual_units: dict[Output, tuple[Floats, Floats]] = {}
        """The mean and the spread of each hidden unit, by opening. The model's copies share them."""

    def _open_with(self, opening: Output) -> None:
        self._opening = opening
        self.context = self._positions - len(opening) if self._positions else None

    def framed(self, text: str, chat: bool, system: str | None) -> FramedPrompt:
        if not (chat and self.has_chat_template):
            return super().framed(text, chat, system)._replace(model=self._opened_by(self._usual_opening))
        # A template writes its own opening tokens.
        seen = chat_text(self.tokenizer, text, system)
        return FramedPrompt(self._opened_by(()), self.encode(seen), seen, is_answered=True)

    def _opened_by(self, opening: Output) -> Self:
        if opening == self._opening:
            return self
        model = copy(self)
        model._open_with(opening)
        return model

    def encode(self, text: str) -> Output:
        return self._encoded(text, add_special_tokens=False)

    def _encoded(self, text: str, add_special_tokens: bool) -> Output:
        text = without_surrogates(text)
        tokens = tuple(self.tokenizer.encode(text, add_special_tokens=add_special_tokens, verbose=False))
        self._check_embedded(tokens)
        return tokens

    def _check_embedded(self, tokens: Output) -> None:
        if tokens and max(tokens) >= self._embedded:
            raise DecodelabError(
                f"The tokenizer's token {max(tokens):,}, '{self.decode((max(tokens),))}', is beyond the "
                f"model's {self._embedded:,} embeddings. The two do not belong together."
            )

    def decode(self, tokens: Output) -> str:
        return str(self.tokenizer.decode(list(tokens), clean_up_tokenization_spaces=False))

    def is_special(self, token: int) -> bool:
        added = self.tokenizer.added_tokens_decoder.get(token)
        return added is not None and bool(added.special)

    def has_tokens_of(self, other: LanguageModel[Any]) -> bool:
        return isinstance(other, HuggingFaceModel) and self.vocabulary.spellings == other.vocabulary.spellings

    @cached_property
    def _borders(self) -> tuple[Output, Output]:
        return text_borders(self.tokenizer, self.ends)

    def read(self, prompt: Output) -> TransformerState:
        tokens = (*self._opening, *prompt) or self._borders[0]
        if not tokens:
            raise DecodelabError("This model has no token to start from, so it needs a prompt.")
        self._check_embedded(tokens)
        return self._forward(self._torch.tensor([tokens]), None, len(tokens))

    def take(self, memory: TransformerState, rows: Ints) -> TransformerState:
        if np.array_equal(rows, np.arange(len(memory.tokens))):
            return memory
        chosen = self._torch.tensor(rows)
        with self._torch.inference_mode():
            cache = with_rows(memory.cache, chosen)
        hidden = None if memory.hidden is None else memory.hidden[chosen]
        return TransformerState(memory.tokens[chosen], cache, memory.log_probabilities[chosen], hidden)

    def feed(self, memory: TransformerState, tokens: Ints) -> TransformerState:
        if memory.ahead is not None and memory.ahead.tokens[0, -1] == tokens[0]:
            return memory.ahead
        # A lone text that takes its likeliest tokens often repeats itself, so the repeat serves as a draft.
        if len(tokens) == 1 and tokens[0] == self.log_probabilities(memory).argmax():
            text = memory.tokens[0].tolist() + tokens.tolist()
            room = GUESSED_TOKENS if self.context is None else self.context - len(text)
            guesses = _repeated_continuation(text, max(0, min(GUESSED_TOKENS, room)))
            if can_shorten(memory.cache, len(text) + len(guesses)):
                return self.feed_along(memory, (text[-1], *guesses))[0]
        return self._extended(memory, tokens[:, None])

    def feed_along(self, memory: TransformerState, tokens: Output) -> list[TransformerState]:
        if not can_shorten(memory.cache, memory.tokens.shape[1] + len(tokens)):
            return super().feed_along(memory, tokens)
        states = [self._extended(memory, np.array([tokens]))]
        while states[-1].ahead is not None:
            states.append(states[-1].ahead)
        return states

    def _extended(self, memory: TransformerState, new: Ints) -> TransformerState:
        whole = self._torch.cat((memory.tokens, self._torch.tensor(new)), dim=1)
        return self._forward(whole, memory.cache, new.shape[1], new.shape[1])

    def log_probabilities(self, memory: TransformerState) -> Floats:
        table: Floats = memory.log_probabilities.numpy()
        return table

    def with_hidden(self) -> Self:
        model = copy(self)
        model._keeps_hidden = True
        return model

    def hidden(self, memory: TransformerState) -> Floats | None:
        return None if memory.hidden is None else self._standardised(memory.hidden[:, -1].numpy())

    def hidden_of_prompt(self, prompt: Output) -> Floats:
        return self._standardised(self.with_hidden().read(prompt).hidden[0, len(self._opening) :].numpy())

    def _standardised(self, vectors: Floats) -> Floats:
        """A few huge units would otherwise make any two of GPT-2's vectors look alike."""
        if self._opening not in self._usual_units:
            usual = self.with_hidden().read(self.encode(USUAL_TEXT)[: self.context]).hidden[0].numpy()
            self._usual_units[self._opening] = usual.mean(axis=0), np.maximum(usual.std(axis=0), 1e-6)
        mean, spread = self._usual_units[self._opening]
        return (vectors - mean) / spread

    def likelihood(self, texts: Sequence[Output]) -> Likelihood:
        """A text longer than the context is read in windows, each on its own."""
        span = min(self.context or TOKENS_IN_A_BATCH, 4 * TOKENS_IN_A_BATCH)
        start, end = self._borders
        self._check_embedded((*start, *end))
        whole = [(*start, *text, *end) for text in texts]
        windows = [text[at : at + span + 1] for text in whole for at in range(0, len(text) - 1, span)]
        windows.sort(key=len, reverse=True)
        total, done = 0.0, 0
        while done < len(windows):
            progress.report("Scoring text", done, len(windows))
            batch = windows[done : done + max(1, TOKENS_IN_A_BATCH // len(windows[done]))]
            total += self._summed(batch)
            done += len(batch)
        return Likelihood(total, sum(len(window) - 1 for window in windows))

    def _summed(self, texts: list[Output]) -> float:
        # Padding on the right needs no mask: no token sees what follows it.
        padded = [(*text, *[-1] * (len(texts[0]) - len(text))) for text in texts]
        tokens = self._torch.tensor(padded, device=self.network.device)
        with evaluating(self.network):
            logits = self.network(input_ids=tokens[:, :-1].clamp(min=0), use_cache=False).logits
            loss = self._torch.nn.functional.cross_entropy(
                logits.flatten(0, 1).float(), tokens[:, 1:].flatten(), ignore_index=-1, reduction="sum"
            )
        return -float(loss)

    def _forward(self, tokens: Any, cache: Any, unread: int, count: int = 1) -> TransformerState:
        """One pass over the unread end of the tokens. Each of the last `count` gets a state."""
        start = 0 if cache is None else tokens.shape[1] - unread
        arguments = {"logits_to_keep": count} if "logits_to_keep" in self._takes else {}
        with evaluating(self.network):
            if cache is not None:
                arguments[self._cache_name] = forked(cache)
            arguments |= self._inputs(tokens[:, start:].to(self.network.device), start)
            answer = self.network(use_cache=True, output_hidden_states=self._keeps_hidden, **arguments)
            tables = answer.logits[:, -count:].float().log_softmax(-1).cpu()
        if tables[:, :, 0].isnan().any():
            raise DecodelabError(
                f"The model's scores are not numbers (NaN), in {self.network.dtype}. Its weights are "
                "damaged, or it needs a wider --dtype."
            )
        cache, hidden = answer.get(self._cache_name), self._last_layer(answer)
        state = TransformerState(tokens, cache, tables[:, -1], hidden)
        for back in range(1, count):
            cache, hidden = shortened(cache), None if hidden is None else hidden[:, :-1]
            state = TransformerState(tokens[:, :-back], cache, tables[:, -1 - back], hidden, state)
        return state

    def _inputs(self, tokens: Any, start: int) -> dict[str, Any]:
        """The network's arguments for these tokens, which follow `start` others."""
        if not self._wants_positions:
            return {"input_ids": tokens}
        positions = self._torch.arange(start, start + tokens.shape[1], device=tokens.device)
        return {"input_ids": tokens, "position_ids": positions.repeat(len(tokens), 1)}

    def _last_layer(self, answer: Any) -> Any:
        """[text, position, unit], if they are kept."""
        if not self._keeps_hidden:
            return None
        vectors = (answer.get("decoder_hidden_states") or answer.hidden_states)[-1]
        # Gemma 3n stacks several streams of vectors, of which the first is the active one.
        return (vectors[0] if vectors.ndim == 4 else vectors).float().cpu()


def _repeated_continuation(text: list[int], count: int) -> list[int]:
    """The next tokens, if the text goes on as it did when its last two tokens last came up.

    A wrong guess costs time, so there is one for each further token that the two places have in common.
    """
    starts = (
        at for at in range(len(text) - 1, 1, -1) if text[at - 1] == text[-1] and text[at - 2] == text[-2]
    )
    start = next(starts, None)
    if start is None:
        return []
    earlier = text[: start - 2][::-1]
    shared = first_difference(earlier[:count], text[-3::-1])
    return list(islice(cycle(text[start:]), shared))
