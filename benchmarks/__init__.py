"""Speed and memory, measured beside the fastest peers. Run one as `python -m benchmarks.NAME`."""
