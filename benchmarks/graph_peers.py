"""The peers' side of benchmarks.graphs. It runs in their own environment, and imports nothing of ours.

    python benchmarks/graph_peers.py pgmax-sum|pgmax-max|pyagrum GRID.npz ANSWER.npy

Each line on standard input asks for one timed run, whose seconds go to standard output.
"""

import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np


def pgmax(unary: Any, scopes: Any, tables: Any, temperature: float) -> Callable[[], Any]:
    """Building the graph and compiling are not timed."""
    import jax
    from pgmax import fgraph, fgroup, infer, vgroup

    variables = vgroup.NDVarArray(num_states=unary.shape[1], shape=(len(unary),))
    graph = fgraph.FactorGraph(variable_groups=variables)
    pairs = [[variables[one], variables[other]] for one, other in scopes.tolist()]
    graph.add_factors(fgroup.PairwiseFactorGroup(variables_for_factors=pairs, log_potential_matrix=tables))
    bp = infer.build_inferer(graph.bp_state, backend="bp")
    start = bp.init(evidence_updates={variables: unary})

    @jax.jit
    def marginals(arrays: Any) -> Any:
        passed = bp.run(arrays, num_iters=100, damping=0.5, temperature=temperature)
        return jax.nn.softmax(bp.get_beliefs(passed)[variables])

    return lambda: np.asarray(marginals(start))


def pyagrum(unary: Any, scopes: Any, tables: Any) -> Callable[[], Any]:
    """Building the graph is not timed."""
    import pyagrum as gum

    gum.setNumberOfThreads(1)
    field = gum.MarkovRandomField()
    names = [f"x{number}" for number in range(len(unary))]
    for name in names:
        field.add(name, unary.shape[1])
    for name, scores in zip(names, unary, strict=True):
        field.addFactor([name]).fillWith(np.exp(scores).tolist())
    for (one, other), table in zip(scopes.tolist(), tables, strict=True):
        factor = field.addFactor([names[one], names[other]])
        # A tensor's first variable changes fastest.
        factor.fillWith(np.exp(table.T if factor.names[0] == names[one] else table).ravel().tolist())

    def marginals() -> Any:
        inference = gum.ShaferShenoyMRFInference(field)
        inference.makeInference()
        return [inference.posterior(number).tolist() for number in range(len(names))]

    return marginals


def main(peer: str, grid: str, answer: str) -> None:
    arrays = dict(np.load(grid))
    work = pyagrum(**arrays) if peer == "pyagrum" else pgmax(**arrays, temperature=float(peer == "pgmax-sum"))
    np.save(answer, work())
    for _ in sys.stdin:
        start = time.perf_counter()
        work()
        print(time.perf_counter() - start, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
