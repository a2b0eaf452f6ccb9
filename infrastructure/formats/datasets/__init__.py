"""A research package: one folder that is both a Frictionless and a Psych-DS dataset."""
