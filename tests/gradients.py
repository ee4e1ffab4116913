import numpy as np


def assert_gradient_matches_finite_differences(objective, weights, tolerance=1e-5, step=1e-5, most=60):
    weights = np.array(weights, dtype=np.float64)
    gradient = objective.loss(weights)[1].copy()
    for index in np.random.default_rng(0).permutation(len(weights))[:most]:
        nudge = np.zeros_like(weights)
        nudge[index] = step
        slope = (objective.loss(weights + nudge)[0] - objective.loss(weights - nudge)[0]) / (2 * step)
        assert abs(slope - gradient[index]) <= tolerance * max(1, abs(slope)), objective.weight_name(index)
