"""How well and how fast `extract` works: `python -m benchmarks.quality.extraction PART...`."""
