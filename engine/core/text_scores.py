"""Scores for the continuations of a prompt."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import copy
from typing import Any, Self

import numpy as np

from engine.core import limits
from engine.core.arrays import FORBIDDEN, Floats
from engine.core.errors import DecodelabError, InfeasibleError, LimitError, unknown
from engine.core.language_model import FramedPrompt, LanguageModel
from engine.core.run import first_difference
from engine.core.scores import Cell, Constraint, Output, Scores, checked_scores

# What a tokenizer writes for the bytes of a character that is not yet whole. A character has up to four.
UNFINISHED, _MOST_BYTES = "\ufffd", 4
# Each token that is read holds a row of the vocabulary.
_ROWS_KEPT = 256
_READ_AT_ONCE = 128


class TextScores(Scores):
    """A continuation scores the sum of its tokens' log-probabilities. The prompt adds nothing.

    An output includes its end token, unless it was cut off. `Cell("next", (*prefix, token))` is the
    score of a token after a prefix. Pins, bans and edits leave the other tokens' scores as they are.
    """

    kind = "lm"
    position_noun = "position"
    choice_noun = "token"
    structure_noun = "text"
    has_fixed_length = False
    is_normalised = True

    def __init__(
        self,
        model: LanguageModel[Any],
        prompt: str = "",
        *,
        chat: bool = True,
        system: str | None = None,
        draft: LanguageModel[Any] | None = None,
        draft_tokens: int | None = None,
    ) -> None:
        """With a `draft` model, greedy search and sampling are speculative."""
        if not isinstance(model, LanguageModel) or not isinstance(draft, LanguageModel | None):
            raise DecodelabError("TextScores takes a LanguageModel. For an engine.Model, use its scores().")
        if not isinstance(prompt, str):
            raise DecodelabError(f"The prompt must be text, not {type(prompt).__name__}.")
        self.prompt = prompt
        self._start_from(model.framed(prompt, chat, system))
        self.constraints: tuple[Constraint, ...] = ()
        if draft is not None and not model.has_tokens_of(draft):
            raise DecodelabError(
                "The draft has other tokens than the model. Use a smaller model with the same vocabulary."
            )
        self.draft = None if draft is None else draft.framed(prompt, chat, system)
        self.draft_tokens = draft_tokens

    def __repr__(self) -> str:
        return f"<TextScores {self.prompt[-60:]!r}: {len(self.model.vocabulary):,} tokens to choose from>"

    def _start_from(self, framed: FramedPrompt) -> None:
        self.framed, self.model, self.prompt_tokens = framed, framed.model, framed.tokens
        # The text, and the tokens, that an output is written after.
        self.lead, self._lead_tokens = ("", ()) if framed.is_answered else (framed.seen, framed.tokens)
        context = self.model.context
        # An empty prompt is read as one start token.
        self.room = None if context is None else context - max(1, len(self.prompt_tokens))
        if self.room is not None and self.room < 1:
            raise LimitError(
                f"The prompt has {len(self.prompt_tokens):,} tokens, and the model's context holds "
                f"{context:,}, with what it generates. Shorten the prompt."
            )
        self.edits: dict[Output, dict[int, float]] = {}
        self.model_row = ModelRows(self.model, self.prompt_tokens, self.room)

    def by_draft(self) -> Self:
        """The draft's own scores, under the same constraints."""
        assert self.draft is not None
        scores = copy(self)
        scores._start_from(self.draft)
        return scores

    def adjusted(self, rows: Floats, prefixes: Sequence[Output]) -> Floats:
        """The model's [text, token] rows for prefixes of one length, after the edits, pins and bans."""
        if not (self.edits or self.constraints or self.model.never):
            return rows
        rows = np.array([self.with_edits(*pair) for pair in zip(rows, prefixes, strict=True)])
        rows[:, self.banned(len(prefixes[0]))] = FORBIDDEN
        for token in self.pinned(len(prefixes[0])):
            rows[:, :token] = rows[:, token + 1 :] = FORBIDDEN
        return rows

    def with_edits(self, row: Floats, prefix: Output) -> Floats:
        """A copy of the model's row after a prefix, with the numbers that the user has typed."""
        row = row.copy()
        for token, value in self.edits.get(prefix, {}).items():
            row[token] = value
        return row

    def rows_along(self, output: Output) -> Iterator[Floats]:
        """The model's own row before each token of an output. A transformer reads many in one pass."""
        memories = [self.model.read(self.prompt_tokens)] if output else []
        yield from (self.model.log_probabilities(memory)[0] for memory in memories)
        for start in range(0, len(output) - 1, _READ_AT_ONCE):
            memories = self.model.feed_along(memories[-1], output[:-1][start : start + _READ_AT_ONCE])
            yield from (self.model.log_probabilities(memory)[0] for memory in memories)

    def log_probabilities(self, output: Output) -> list[float]:
        """The model's own, for each token of an output."""
        return [float(row[token]) for row, token in zip(self.rows_along(output), output, strict=True)]

    def dead_end(self, position: int) -> InfeasibleError:
        return InfeasibleError(
            f"{super().dead_end(position)} The pins, bans, rules and pattern together leave none, "
            "or the model has no token for what must come next."
        )

    def pinned(self, position: int) -> list[int]:
        return [one.choice for one in self.constraints if one.pinned and one.position == position]

    def banned(self, position: int) -> list[int]:
        tokens = [one.choice for one in self.constraints if not one.pinned and one.position == position]
        if any(one.pinned and one.position > position for one in self.constraints):
            tokens += self.model.ends
        return tokens if self.pinned(position) else [*tokens, *self.model.never]

    def position_name(self, position: int) -> str:
        return str(position + 1)

    def name_along(self, output: Output, position: int) -> str:
        return "⟨end⟩" if output[position] in self.model.ends else super().name_along(output, position)

    def place(self, position: int) -> str:
        return f"position {position + 1}"

    def choice_name(self, position: int, choice: int) -> str:
        return self.model.vocabulary[choice]

    def cells(self, output: Output) -> list[Cell]:
        return [Cell("next", output[: position + 1]) for position in range(len(output))]

    def cell_name(self, cell: Cell) -> str:
        before = self.model.decode((*self.prompt_tokens, *cell.at[:-1])[-3:]).strip()
        place = f'after "{before}"' if before else "at the start"
        return f'"{self.model.vocabulary[cell.at[-1]]}" {place}'

    def value(self, cell: Cell) -> float:
        prefix = cell.at[:-1]
        return float(self.adjusted(self.model_row(prefix)[None], [prefix])[0, cell.at[-1]])

    def edited(self, values: Mapping[Cell, float]) -> Self:
        changed = copy(self)
        changed.edits = {prefix: dict(row) for prefix, row in self.edits.items()}
        for cell, value in values.items():
            if cell.table != "next" or not cell.at or not all(map(self._is_token, cell.at)):
                raise DecodelabError(f"There is no score at {cell.table}{list(cell.at)}.")
            if checked_scores(value, cell.table) > 0:
                raise DecodelabError(f"A token's score is a log-probability: at most 0, not {value:g}.")
            changed.edits.setdefault(cell.at[:-1], {})[cell.at[-1]] = value
        return changed

    def constrained(self, constraints: Iterable[Constraint]) -> Self:
        changed = copy(self)
        changed.constraints = (*self.constraints, *constraints)
        for position, token, _ in changed.constraints:
            if position < 0 or not self._is_token(token):
                raise DecodelabError(f"There is no choice {token} at position {position} to pin or ban.")
        return changed

    def read_output(self, written: Sequence[Any]) -> Output:
        """Tokens, or else the words of a text. Either way the answer is whole, so it gets the end token."""
        model, names = self.model, [str(one) for one in written]
        # Typed words have lost their spaces, which a model of word pieces needs back.
        are_tokens = not self._in_pieces or any(name != name.strip() for name in names)
        if model.longest is not None or (are_tokens and all(name in model.numbers for name in names)):
            tokens = tuple(map(model.token_named, names))
        else:
            tokens = self.tokens_of(self.gap + " ".join(names))
        if any(token in model.ends for token in tokens[:-1]):
            raise DecodelabError("The answer goes on after its end token.")
        return tokens if self.has_ended(tokens) else (*tokens, *model.ends[:1])

    @property
    def _in_pieces(self) -> bool:
        """Whether tokens are pieces of words, and neither whole words nor single characters."""
        model = self.model
        longer = (token for token in range(len(model.vocabulary)) if len(model.vocabulary[token]) > 1)
        return not model.separator and any(token not in (*model.ends, *model.never) for token in longer)

    @property
    def gap(self) -> str:
        """What parts a new word from the prompt. A model of characters goes on with the same word."""
        return " " if self.lead[-1:].strip() and (self.model.separator or self._in_pieces) else ""

    @property
    def drops_opening_space(self) -> bool:
        """Whether the output opens a text, with a spaced token that is written without its space."""
        if self._lead_tokens or not hasattr(self.model, "tokenizer"):
            return False
        return self.model.vocabulary[self.model.encode("a")[0]].startswith(" ")

    def choice_number(self, position: int, name: Any) -> int:
        tokens = self._tokens_named(position, str(name))
        if len(tokens) > 1:
            pieces = ", ".join(f"'{self.model.vocabulary[token]}'" for token in tokens)
            raise DecodelabError(f"'{name}' is {len(tokens)} tokens here: {pieces}. Name one of them.")
        return tokens[0]

    def constraints_named(self, position: int, name: Any, pinned: bool) -> list[Constraint]:
        """A phrase is pinned whole, from this position on."""
        if not pinned:
            return super().constraints_named(position, name, pinned)
        tokens = self._tokens_named(position, str(name))
        return [Constraint(at, token, True) for at, token in enumerate(tokens, position)]

    def _tokens_named(self, position: int, name: str) -> Output:
        """The exact string. Only a first word that is a token with a space, and not without, gets one."""
        model, first_word = self.model, name.partition(" ")[0]
        opens_text = position == 0 and not self.lead
        if name in model.numbers and not (opens_text and self._drops_first_space(name)):
            return (model.numbers[name],)
        if model.longest is not None:
            return tuple(map(model.token_named, name.split() or [name]))
        lacks_space = first_word and first_word not in model.numbers and f" {first_word}" in model.numbers
        written = f" {name}" if lacks_space else name
        tokens = model.encode(name) if opens_text else self._tokens_inside(written)
        if not tokens or any(token in model.never for token in tokens):
            raise unknown("token", name, model.vocabulary)
        return tokens

    def _drops_first_space(self, name: str) -> bool:
        """SentencePiece starts a text with a spaced token, and writes it without the space."""
        spaced = self.model.numbers.get(f" {name}")
        return spaced is not None and self.model.decode((spaced,)) == name

    def tokens_of(self, text: str) -> Output:
        """The tokens that make this exact text the continuation. No end token is added."""
        return self._tokens_inside(text) if self.lead else self.model.encode(text)

    def tokens_to_score(self, text: str) -> Output:
        tokens = self.tokens_of(text)
        if not tokens:
            raise DecodelabError("The text to score is empty.")
        limits.GENERATED_TOKENS.check(len(tokens), "The text to score")
        if self.room is not None and len(tokens) > self.room:
            raise LimitError(
                f"The text has {len(tokens):,} tokens, and the model's context has room for {self.room:,}."
            )
        return tokens

    def _tokens_inside(self, text: str) -> Output:
        """The tokens of a text that follows others. On its own, a tokenizer might put a space before it."""
        tokens = self.model.encode(text)
        if self.model.separator or not tokens or self.model.vocabulary[tokens[0]][:1] == text[:1]:
            return tokens
        # These seldom merge with what follows them.
        for anchor in ("\n", "0"):
            start, whole = self.model.encode(anchor), self.model.encode(anchor + text)
            if whole[: len(start)] == start and self._added(start, whole[len(start) :]) == text:
                return whole[len(start) :]
        return tokens

    def has_ended(self, output: Output) -> bool:
        return bool(output) and output[-1] in self.model.ends

    def without_end(self, output: Output) -> Output:
        return output[:-1] if self.has_ended(output) else output

    def write_output(self, output: Output) -> list[Any]:
        return super().write_output(self.without_end(output))

    def output_text(self, output: Output) -> str:
        return self.continuation(output).strip(" ")

    def continuation(self, output: Output) -> str:
        """What an output adds to the prompt. It is decoded with the prompt, which decides its first space."""
        tokens = self.without_end(output)
        whole = self._whole_characters(tokens)
        return self._added(self._lead_tokens, tokens[:whole]) + (UNFINISHED if whole < len(tokens) else "")

    def whole_text(self, output: Output) -> str:
        """The prompt and its continuation; or a reply or a translation, on its own."""
        return self.lead + self.continuation(output)

    def piece(self, output: Output, position: int) -> str:
        """What one token adds. A character whose bytes span several tokens comes with the last of them."""
        reach = 4 * _MOST_BYTES
        tokens = (*self._lead_tokens[-reach:], *output[max(0, position - reach) : position + 1])
        if not self._whole_ending(tokens):
            return ""
        start = self._whole_characters(tokens[:-1])
        return self._added(self._whole_ending(tokens[:start]), tokens[start:])

    def _whole_characters(self, tokens: Output) -> int:
        """How many of the tokens come before those that only begin a character."""
        return next((count for count in range(len(tokens), 0, -1) if self._whole_ending(tokens[:count])), 0)

    def _whole_ending(self, tokens: Output) -> Output:
        """The last few tokens, if they end with a whole character; otherwise none.

        With SentencePiece, one stray byte spoils its whole run of bytes, so the start matters as well.
        """
        endings = (tokens[-count:] for count in range(_MOST_BYTES, 0, -1))
        return next((one for one in endings if not self.model.decode(one).endswith(UNFINISHED)), ())

    def _added(self, start: Output, tokens: Output) -> str:
        whole, before = self.model.decode((*start, *tokens)), self.model.decode(start)
        return whole[first_difference(whole, before) :]

    def _is_token(self, token: int) -> bool:
        return 0 <= token < len(self.model.vocabulary)


class ModelRows:
    """The model's own scores after a prefix. Going along an output feeds each of its tokens once."""

    def __init__(self, model: LanguageModel[Any], prompt: Output, room: int | None) -> None:
        self._model, self._prompt, self._room = model, prompt, room
        self._latest: tuple[Output, Any] | None = None
        self._kept: dict[Output, Floats] = {}

    def __call__(self, prefix: Output) -> Floats:
        row = self._kept.get(prefix)
        if row is None:
            self.keep(prefix, row := self._read(prefix))
        return row

    def keep(self, prefix: Output, row: Floats) -> None:
        """A decoder that has just been given a row saves the model from working it out again."""
        self._kept[prefix] = row
        # A copy of the keys, since a picture may be reading while a decoder writes.
        for oldest in list(self._kept)[:-_ROWS_KEPT]:
            self._kept.pop(oldest, None)

    def _read(self, prefix: Output) -> Floats:
        model, known = self._model, self._latest
        if self._room is not None and len(prefix) >= self._room:
            return np.full(len(model.vocabulary), FORBIDDEN)
        if known and prefix and known[0] == prefix[:-1]:
            memory = model.feed(known[1], np.array(prefix[-1:]))
        else:
            memory = model.read((*self._prompt, *prefix))
        self._latest = prefix, memory
        found: Floats = model.log_probabilities(memory)[0]
        return found
