"""The view of a chain's raw scores, a word at a step."""

from engine.core.case import Case
from engine.core.hmm_scores import HMMScores
from engine.core.scores import Cell, Choice
from explorer.drawing.analysis.explain import selected_score
from explorer.drawing.chains.arithmetic import Arithmetic
from explorer.drawing.chains.rules import chain_of
from explorer.drawing.chains.tables import draw_tables, is_folded, tables_height
from explorer.drawing.primitives.canvas import Canvas, Target
from explorer.drawing.primitives.panel import Panel, Part, cell_part
from explorer.drawing.primitives.text import clip
from explorer.drawing.story import Story


class TablesStory(Story):
    least_inspector_rows = 2

    def __init__(self, case: Case, probabilities: bool) -> None:
        self.case, self.chain, self.probabilities = case, chain_of(case), probabilities
        self.legend = "bluer is higher  ✗ forbidden"
        if is_folded(self.chain):
            self.legend = "bluer is higher  selecting with ↓ and Tab reaches the other labels"

    def __len__(self) -> int:
        return len(self.chain)

    def _best(self, index: int) -> Choice:
        return Choice(index, int(self.chain.emissions[index].argmax()))

    def draw(self, canvas: Canvas, index: int) -> None:
        is_large, top = canvas.height > 20, 0
        headline, example = "The model's scores, from which every path's score is made", list[str]()
        if is_folded(self.chain):
            headline, example = self._example(index)
        is_hmm = isinstance(self.chain, HMMScores)
        if is_hmm and not example:
            # Its table of emissions has a column for each symbol, so the input is nowhere else.
            headline = clip(f"The model, and what was observed: {' '.join(self.chain.tokens)}", canvas.width)
        if example or is_hmm or canvas.height > min(10, tables_height(self.chain)):
            top = 3 if is_large else 1
            top += 1 if example and canvas.height > 10 else 0
            canvas.put_centred(0, canvas.width, 1 if is_large else 0, headline, "bold")
        below = 4 if example and canvas.height > 12 else len(example[:1])
        tables = canvas.child(canvas.width, canvas.height - top - below)
        draw_tables(tables, self.chain, self._best(index), self.probabilities)
        canvas.paste(tables, 0, top)
        if example:
            y = top + tables.inked().height + (2 if below > 1 else 0)
            for line, (text, style) in enumerate(zip(example[:below], ("current", "dim"), strict=False)):
                canvas.put_centred(0, canvas.width, y + line, text, style)

    def _example(self, index: int) -> tuple[str, list[str]]:
        """A question that the two marked cells answer, and their sum in numbers and in words."""
        chain, scale, label = self.chain, Arithmetic(self.probabilities), self._best(index).choice
        place, name, move = "at the start", "start", float(chain.start[label])
        if index:
            previous = self._best(index - 1).choice
            place, name = f"after {chain.labels[previous]}", "transition"
            move = float(chain.transitions_into(index)[previous, label])
        emission, word = float(chain.emissions[index, label]), clip(chain.tokens[index], 16)
        total = scale.equals([emission, move])
        return (
            f'What does a path gain from {chain.labels[label]} at "{word}", {place}?',
            [
                f"{scale.shown(emission)} emission {scale.named(name, move)} {total}",
                f'how well {chain.labels[label]} fits "{word}" {scale.times} how well it does {place}',
            ],
        )

    def narrate(self, index: int) -> str:
        verb = "the product" if self.probabilities else "the sum"
        return (
            f"A path's score is {verb} of an emission for each {self.chain.position_noun} "
            "and a transition between neighbours. Press ↓ and n to change one."
        )

    def inspect(self, index: int, selected: Target | None) -> Panel:
        if panel := selected_score(self.case, selected, self.probabilities):
            return panel
        cell = self.chain.choice_cell(*self._best(index))
        score = cell_part(self.case, cell)
        if not score.parts:
            return Panel(self.chain.cell_name(cell), [score], self.probabilities)
        text = f"It adds up the weights of the word's features. The heaviest: {score.parts[0].label}."
        return Panel(self.chain.cell_name(cell), [Part(text, details=[score])], self.probabilities)

    def choice(self, target: Target) -> Choice | None:
        return Choice(*target.at) if isinstance(target, Cell) and target.table == "emissions" else None
