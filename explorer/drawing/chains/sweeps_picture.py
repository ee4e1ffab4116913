"""Forward-backward on the trellis: each node holds α and β together, and the marginal that they make."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from engine.core.arrays import FORBIDDEN, Floats, softmax
from engine.core.hmm_scores import HMMScores
from engine.core.scores import Choice
from engine.inference.chain.forward_backward import ForwardBackwardRun
from explorer.drawing.chains.arithmetic import whole_percent
from explorer.drawing.chains.chain_story import ChainStory
from explorer.drawing.chains.hmm_words import with_own_words
from explorer.drawing.chains.paths import every_link
from explorer.drawing.chains.sweeps import Sweeps, z_name
from explorer.drawing.chains.trellis_content import Fan, Gauge, LabelNode, Spoke, TrellisContent, TrellisLink
from explorer.drawing.chains.trellis_layout import SHARE_WIDTH

_FORWARD, _BACKWARD = "series0", "series1"
_VISIBLE_SHARE, _HEAVY_SHARE = 0.1, 0.3


class SweepsPicture:
    def __init__(self, story: ChainStory[ForwardBackwardRun], columns: Sequence[Sequence[int]]) -> None:
        self.run, self.chain, self.scale, self.columns = story.run, story.chain, story.scale, columns

    @cached_property
    def figure_width(self) -> int:
        return self.scale.widest(self.run.alpha, self.run.beta)

    def content(self, headline: str, sweeps: Sweeps, cell: Choice, asking: bool = False) -> TrellisContent:
        """When `asking`, no label of the cell's word stands out."""
        phase = "" if asking else sweeps.phase_of(cell)

        def node(at: Choice) -> LabelNode:
            state, log = sweeps.phase_of(at), self.scale.log
            alpha = Gauge(self.scale.shown(self.run.alpha[at]), style=_FORWARD, symbol=f"{log}α")
            beta = Gauge(self.scale.shown(self.run.beta[at]), style=_BACKWARD, symbol=f"{log}β")
            if not state:
                return LabelNode()
            gauges, result = [alpha, beta], self._share(at) if state == "marginal" else None
            if state == "forward":
                gauges[1:] = [beta._replace(figure="?", style="faint")] if sweeps.knows_z else []
                result = Gauge("", self._alpha_bar(at), _FORWARD)
            if at == cell and not asking:
                return LabelNode("◆", "current", gauges, result=result)
            return LabelNode(" ", "", gauges, result=result)

        def links(position: int) -> list[TrellisLink]:
            """All the paths that the cell's sums are over."""
            is_before = position <= cell.position
            if phase not in ("marginal", "forward" if is_before else "backward"):
                return []
            return every_link(self.chain, self.columns, position)

        fans = self._both_ways(cell) if phase == "marginal" else self._summed(sweeps, cell, phase)
        return TrellisContent(
            headline,
            Choice(cell.position, -1) if asking else cell,
            self.columns.__getitem__,
            node,
            links,
            self.figure_width,
            () if phase == "marginal" else [fan.position for fan in fans],
            fans,
            gauge_count=2,
            symbol_width=len(f"{self.scale.log}α "),
            answer=None if isinstance(self.chain, HMMScores) else {},
            note=self._z() if sweeps.knows_z else "",
            note_style="bold",
        )

    def _alpha_bar(self, cell: Choice) -> float:
        """An HMM's α are chances, and share one scale. Any other's grow too fast for that."""
        if isinstance(self.chain, HMMScores):
            return math.exp(self.run.alpha[cell] - self.run.alpha[0].max())
        return float(softmax(self.run.alpha[cell.position])[cell.choice])

    def narrow_marginal(self, headline: str, sweeps: Sweeps, cell: Choice) -> TrellisContent:
        """With little room, only the cell in focus has its α and β, on its ways in and out."""
        content, log, fans = self.marginals(headline, cell), self.scale.log, []
        for fan in self._both_ways(cell):
            if fan.position < cell.position:
                note, caption = f"{log}α {self.scale.shown(self.run.alpha[cell])}", "paths in"
            else:
                note, caption = f"{log}β {self.scale.shown(self.run.beta[cell])}", "paths out"
            fans.append(fan._replace(notes=[note], captions=("", caption)))

        def node(at: Choice) -> LabelNode:
            return content.node(at) if sweeps.phase_of(at) == "marginal" else LabelNode(" ", "dim")

        return replace(content, node=node, links=lambda _: [], fans=fans, answer={}, note=self._z())

    def _summed(self, sweeps: Sweeps, cell: Choice, phase: str) -> list[Fan]:
        """The terms of a cell's α or β. One that brings a large share of the sum is heavy."""
        terms, scale = sweeps.terms(cell) if phase else None, self.scale
        if terms is None:
            return []
        is_forward = phase == "forward"
        position, style = (cell.position - 1, _FORWARD) if is_forward else (cell.position + 1, _BACKWARD)
        shares, spokes = softmax(terms.sum(axis=1)), []
        for label in sorted(self.columns[position], key=lambda label: shares[label]):
            parts = terms[label].tolist()
            if sum(parts) == FORBIDDEN:
                continue
            total, move = scale.equals(parts), scale.named("transition", parts[1])
            if is_forward:
                plain = f"{scale.applied(parts[1])} {total}"
                notes = [f"{move} {total}", plain, plain, plain.replace(" ", "")]
            else:
                # It reads from the right, as the sweep goes.
                way, emission = scale.shown(sum(parts)), scale.named("emission", parts[2])
                plain = f"{way} = β {scale.applied(parts[1])} {scale.applied(parts[2])}"
                notes = [f"{way} = {scale.log}β {move} {emission}", plain, plain, way]
            spokes.append(Spoke(label, style, bool(shares[label] >= _HEAVY_SHARE), notes))
        emitted = scale.named("emission", self.chain.emissions[cell])
        at_hub = ["sum", "sum", "sum", ""]
        if is_forward:
            at_hub = [
                f"sum {emitted}",
                f"sum {emitted}",
                f"sum {scale.applied(self.chain.emissions[cell])}",
                "",
            ]
        captions = ("transition", "emission") if is_forward else ("", "")
        fan = Fan(cell, position, spokes, at_hub, backwards=not is_forward, captions=captions)
        return [self._in_its_own_words(fan, terms) if isinstance(self.chain, HMMScores) else fan]

    def _in_its_own_words(self, fan: Fan, terms: Floats) -> Fan:
        names, scale, state = self.chain.labels, self.scale, self.chain.labels[fan.hub.choice]
        if fan.backwards:
            spokes = [one._replace(captions=[f"{state} → {names[one.label]}"]) for one in fan.spokes]
            return fan._replace(spokes=spokes)
        fan = with_own_words(fan, self.chain, scale)
        spokes = [
            one._replace(notes=[f"{scale.shown(terms[one.label, 0])} {one.notes[1]}", *one.notes[1:]])
            for one in fan.spokes
        ]
        emission = scale.applied(self.chain.emissions[fan.hub])
        product = f"{scale.shown(np.logaddexp.reduce(terms.sum(axis=1)))} {emission}"
        notes = [f"sum {product}", product, product, ""]
        return fan._replace(spokes=spokes, notes=notes, joint="+" if scale.probabilities else "")

    def _both_ways(self, cell: Choice) -> list[Fan]:
        """The ways to a cell, and the ways on from it."""
        (position, label), fans = cell, []
        if position:
            moves = self.chain.transitions_into(position)[:, label]
            spokes = [
                Spoke(one, _FORWARD, True) for one in self.columns[position - 1] if moves[one] > FORBIDDEN
            ]
            fans.append(Fan(cell, position - 1, spokes, ["α: all paths in", "paths in", "in", "α"]))
        if position + 1 < len(self.chain):
            moves = self.chain.transitions_into(position + 1)[label]
            spokes = [
                Spoke(one, _BACKWARD, True) for one in self.columns[position + 1] if moves[one] > FORBIDDEN
            ]
            fans.append(Fan(cell, position + 1, spokes, ["β: all paths out", "paths out", "out", "β"]))
        return fans

    def marginals(self, headline: str, cell: Choice) -> TrellisContent:
        """The marginals alone."""

        def node(at: Choice) -> LabelNode:
            share = self._share(at)
            if at == cell:
                return LabelNode("◆", "current", [share._replace(style="")])
            style = "accent" if at.position == cell.position else ""
            return LabelNode(" ", "", [share._replace(style=style)], share.length**2)

        answer = dict(enumerate(self.run.best.output))
        return TrellisContent(
            headline,
            cell,
            self.columns.__getitem__,
            node,
            self._likely_moves,
            SHARE_WIDTH,
            has_bars=True,
            answer=answer,
        )

    def _likely_moves(self, position: int) -> list[TrellisLink]:
        """The moves into a word that carry much of the probability. One that carries most is heavy."""
        run, chain, links = self.run, self.chain, []
        onward = chain.emissions[position] + run.beta[position] - run.log_partition
        for link in every_link(chain, self.columns, position):
            move = chain.transitions_into(position)[link.previous, link.label]
            share = math.exp(min(0.0, run.alpha[position - 1, link.previous] + move + onward[link.label]))
            if share >= _VISIBLE_SHARE:
                links.append(link._replace(style="accent", heavy=share > 0.5))
        return links

    def _z(self) -> str:
        name = self.scale.log + z_name(self.chain)
        return f"all paths together: {name} = {self.scale.shown(self.run.log_partition)}"

    def _share(self, cell: Choice) -> Gauge:
        share = float(self.run.probabilities[cell])
        return Gauge(whole_percent(share), share, "good")
