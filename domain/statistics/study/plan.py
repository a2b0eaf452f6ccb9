"""A study that is yet to be run. The command line reads its defaults, so it imports little."""

from dataclasses import dataclass
from typing import Literal

Effect = Literal["stakes", "own-miss", "others-miss"]
"""What may move a player's boldness from one action to the next."""
Cause = Literal["condition", Effect]
Design = Literal["tables", "players", "within"]
"""Who has a condition: half the tables, half of each one's players, or all for half the time."""
TABLES, RUNS = (8, 16, 32), 200
"""Unless told otherwise, `power` simulates this many studies of each of these sizes."""


@dataclass(frozen=True)
class Plan:
    tables: int
    players: int = 4
    rolls: int = 30
    effect: float = 0.1
    of: Cause = "condition"
    design: Design = "tables"
    w: float = 0.45
    sd: float = 0.1
    table_sd: float = 0.05
    beta: float = 12
    lapse: float = 0
