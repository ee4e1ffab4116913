"""What a transformers tokenizer says of its tokens: their texts, those around a text, and a chat's."""

from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from typing import Any

from engine.core.errors import DecodelabError
from engine.core.scores import Output
from engine.models.transformers_loading import first_line

# Chat models keep the token that ended each text in their pretraining, but need not declare it.
_ENDS_OF_TEXT = ("<|endoftext|>", "<|end_of_text|>")


class TokenTexts(Sequence[str]):
    """The text of each token, worked out when it is asked for."""

    def __init__(self, tokenizer: Any, count: int) -> None:
        self._tokenizer, self._count = tokenizer, count
        self._text = lru_cache(maxsize=4096)(self._decoded)

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, token: Any) -> Any:
        if not 0 <= token < self._count:
            raise IndexError(token)
        return self._text(int(token))

    def _decoded(self, token: int) -> Any:
        # Some tokenizers drop a token's leading space unless another token comes before it.
        anchor, shown = self._anchor
        text = self._tokenizer.decode([*anchor, token], clean_up_tokenization_spaces=False)
        return text.removeprefix(shown)

    def __iter__(self) -> Iterator[str]:
        return iter(self._all)

    @cached_property
    def spellings(self) -> dict[str, int]:
        """The tokenizer's own table, which is far quicker to compare than the texts."""
        return dict(self._tokenizer.get_vocab())

    @cached_property
    def _all(self) -> list[str]:
        return [self[token] for token in range(self._count)]

    @cached_property
    def _anchor(self) -> tuple[list[int], str]:
        tokens = self._tokenizer.encode("a", add_special_tokens=False)
        return tokens, self._tokenizer.decode(tokens)


def opening_tokens(tokenizer: Any) -> Output:
    """What the tokenizer puts before every text. It is not always `bos_token`."""
    whole, bare = tokenizer.encode("a"), tokenizer.encode("a", add_special_tokens=False)
    return next((tuple(whole[:at]) for at in range(len(whole)) if whole[at : at + len(bare)] == bare), ())


def text_borders(tokenizer: Any, ends: Output) -> tuple[Output, Output]:
    """The tokens before and after a plain text. A chat's markers serve only where there is nothing else."""
    markers: set[int] = set()
    if tokenizer.chat_template:
        markers = set(tokenizer.encode(chat_text(tokenizer, "a", None), add_special_tokens=False))
    added = tokenizer.get_added_vocab()
    candidates = [*ends, *(added[name] for name in _ENDS_OF_TEXT if name in added)]
    end = tuple(token for token in candidates if token not in markers)[:1] or ends[:1]
    start = tokenizer.bos_token_id
    if opening := opening_tokens(tokenizer):
        return opening, end
    return (end if start is None or start in markers else (start,)), end


def chat_text(tokenizer: Any, message: str, system: str | None) -> str:
    """A user's message in the model's chat template, up to where the reply starts."""
    turns = [] if system is None else [{"role": "system", "content": system}]
    turns.append({"role": "user", "content": message})
    try:
        return str(tokenizer.apply_chat_template(turns, tokenize=False, add_generation_prompt=True))
    except Exception as error:  # A template can raise anything, such as for a role that it lacks.
        raise DecodelabError(
            f"The model's chat template refuses this prompt: {first_line(error).rstrip('.')}. "
            "With --no-chat, the prompt goes in as it is."
        ) from None
