"""What the benchmarks share: generated histories, timing, and the wording of results."""
