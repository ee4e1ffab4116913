"""The types that every layer shares: scores, problems, runs, errors and limits."""
