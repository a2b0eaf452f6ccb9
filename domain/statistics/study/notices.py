"""What in a study's data could mislead its reader."""

import re
from collections.abc import Iterator, Sequence

from rollbook.domain.statistics.study.criticism import keeps_to_a_threshold
from rollbook.domain.statistics.study.levels import spellings
from rollbook.domain.statistics.study.observations import Array, Observations
from rollbook.domain.text import counted, excerpt


def notices(
    observations: Observations, by: Sequence[str], counts: tuple[Array, Array]
) -> Iterator[str]:
    records = observations.records.values()
    if not records:
        yield "There is nobody to study: no player has joined, or consent left them all out."
    campaigns, tables = len(observations.campaigns), len(set(map(observations.table_of, records)))
    if tables < campaigns:
        yield (
            f"{campaigns} campaigns count as {counted(tables, 'table')}, because they share "
            "participants' ids. That is wrong if two keepers gave one id to different people."
        )
    if observations.repeats:
        yield "A campaign that was given more than once is counted once, at its longest."
    for key in by:
        levels = spellings(records, key)
        for values in levels:
            if len(values) > 1:
                yield f"As values of {key}, these count as one: {excerpt(', '.join(values))}."
        if any(re.fullmatch("p-[0-9a-f]{12}", values[0]) for values in levels):
            yield (
                f"A value of {key} is a player's name, and became their pseudonym in that "
                "campaign. --names keeps it as typed."
            )
    if (strict := int(keeps_to_a_threshold(*counts).sum())) > len(counts[0]) / 2:
        yield (
            f"{strict} of {counted(len(counts[0]), 'player')} never broke a threshold, which only "
            "brackets w. Narrower intervals than that, and reliability, rest on the model alone."
        )
