"""What a table can do. A move is a function that turns a wish into events on a `Turn`.

Moves work out what was meant and what it implies. Whether it is lawful is left to `laws`.
"""
