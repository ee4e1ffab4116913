"""What a student is asked about the next token."""

from engine.core.scores import Choice
from engine.core.text_scores import TextScores
from engine.inference.search.greedy import WalkStep
from explorer.drawing.generation.next_token import NextTokenDistribution, likeliest_first
from explorer.drawing.generation.prose import quoted, token_name
from explorer.drawing.primitives.text import percent
from explorer.drawing.story import Move, MoveOption

# A question is asked only about rows that the smallest screen shows.
_ASKED = 3


def distribution_move(
    text: TextScores, distribution: NextTokenDistribution, step: WalkStep, samples: bool
) -> Move | None:
    stage = distribution.uncut if step.phase == "cut" else distribution.final
    tokens = likeliest_first(stage, _ASKED + 1 if step.phase == "cut" else _ASKED).tolist()
    names, totals = [quoted(text, token) for token in tokens], stage.chances[tokens].cumsum()
    right = step.pick.action
    if step.phase == "cut":
        right = int(likeliest_first(distribution.final)[-1])
        question = f"Which is the last token that {distribution.rules_keep()}?"
        reasons = [f"With {name} the total is {percent(totals[n])}." for n, name in enumerate(names)]
    elif samples:
        question = f"The random number is {step.pick.working.number:.2f}. Which token does it land on?"
        starts = [0, *totals]
        reasons = [f"{name} covers {starts[n]:.2f} to {totals[n]:.2f}." for n, name in enumerate(names)]
    else:
        question = "Which token does greedy take?"
        reasons = [
            f"{name} has {percent(stage.chances[tokens[n]])}, "
            + (f"less than {names[0]}." if n else "the most.")
            for n, name in enumerate(names)
        ]
    if len(tokens) < 2 or right not in tokens or (step.phase == "cut" and not distribution.cuts):
        return None
    options = [
        MoveOption(Choice(step.position, token), token_name(text, token), token == right, reason)
        for token, reason in zip(tokens, reasons, strict=True)
    ]
    return Move(question, options)
