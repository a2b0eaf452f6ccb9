"""The rulebooks, as functions of faces."""
