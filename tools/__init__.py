"""Benchmarks, calibration, fuzzing and the generated CLI reference. None of it is installed."""
