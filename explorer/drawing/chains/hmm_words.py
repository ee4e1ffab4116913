"""An HMM's states and symbols have names, which say more than "transition" and "emission" do."""

from engine.core.chain_scores import ChainScores
from explorer.drawing.chains.arithmetic import Arithmetic
from explorer.drawing.chains.trellis_content import Fan
from explorer.drawing.primitives.panel import Panel, Part
from explorer.drawing.primitives.text import clip


def with_own_words(fan: Fan, chain: ChainScores, scale: Arithmetic) -> Fan:
    """The ways into a cell, with captions in ever shorter forms."""
    state, seen = chain.labels[fan.hub.choice], chain.tokens[fan.hub.position]
    moves = chain.transitions_into(fan.hub.position)[:, fan.hub.choice]
    spokes = []
    for spoke in fan.spokes:
        before, move = chain.labels[spoke.label], scale.shown(moves[spoke.label])
        told = f"{state} follows {before} with {scale.log}chance {move}"
        spokes.append(spoke._replace(captions=[told, f"chance of {state} after {before}", ""]))
    told = f"if {state}, we see {seen} with {scale.log}chance {scale.shown(chain.emissions[fan.hub])}"
    return fan._replace(spokes=spokes, hub_captions=[told, f"chance to see {seen} if {state}", ""])


def model_panel(chain: ChainScores, details: list[Part], probabilities: bool) -> Panel:
    """The picture has the step's arithmetic already, but not what its terms are."""
    text = (
        f"At each time a hidden state ({clip(' or '.join(chain.labels), 20)}) gives the symbol "
        "that we see. A transition is the chance of the next state; an emission, of the symbol."
    )
    return Panel("the model", [Part(text, details=details)], probabilities)
