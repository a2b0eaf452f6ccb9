"""The games and their record, with no I/O, clock, randomness or SQL."""
