"""Conclusions drawn from events. All of them can be thrown away and derived again."""
