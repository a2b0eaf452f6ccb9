"""The record as data: rows, results and the status."""
