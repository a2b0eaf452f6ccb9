"""The record in words: beats, and the tellers that word each event once."""
