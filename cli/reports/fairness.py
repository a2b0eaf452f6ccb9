"""The dice tests. They can find bias, and can never show that a die is fair."""

from math import ceil

from rollbook.cli import terminal
from rollbook.cli.reports.drawing import heading, table
from rollbook.cli.reports.stats import miss_run
from rollbook.domain.statistics.fairness import EVIDENCE_NEEDED, FairnessTest
from rollbook.domain.statistics.figures import PlayerStats
from rollbook.domain.statistics.study.findings import TOO_LITTLE
from rollbook.domain.statistics.tally import FEWEST_EXPECTED


def _verdict(test: FairnessTest) -> str:
    if test.flagged:
        return "FLAGGED: evidence of bias"
    if test.detectable is None or sum(test.counts) < FEWEST_EXPECTED * test.sides:
        return TOO_LITTLE
    return f"no evidence of bias; could see a face at {ceil(100 * test.detectable)}%"


def show_fairness(tests: list[FairnessTest], players: list[PlayerStats]) -> None:
    if not tests:
        terminal.say("No dice yet, so there is too little data to say anything.")
        return
    heading("Dice, by player, size and source")
    table(
        ("", "Dice", "Count of each face", ">χ²", ">e-value", ""),
        [
            (
                test.player or "(no player)",
                f"{test.source} d{test.sides}",
                " ".join(map(str, test.counts)),
                f"{test.chi2:.1f}",
                f"{test.e_value:.2g}",
                _verdict(test),
            )
            for test in tests
        ],
    )
    terminal.say()
    terminal.say(
        f"A flag takes an e-value of {EVIDENCE_NEEDED * len(tests)}. However often you look, fair "
        "dice raise one in at most 1 campaign in 20. χ² makes no such promise, and is only shown.",
        dim=True,
    )
    if any(test.detectable for test in tests):
        terminal.say(
            "What a test could see is how often one face must come up to be flagged 4 times in 5. "
            "A fair d6 shows each 17% of the time. A smaller bias may well be missed.",
            dim=True,
        )
    unlucky = [player for player in players if player.risk.longest_miss_run > 1]
    if unlucky:
        terminal.say()
        heading("Runs of bad luck")
    for player in unlucky:
        terminal.say(f"{player.player}: {miss_run(player)}")
