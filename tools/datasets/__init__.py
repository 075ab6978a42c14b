"""Public data sets, and their loading into real servers, for the tests and the benchmarks."""
