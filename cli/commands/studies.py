"""Planning a study, and analysing it."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

import rollbook
from rollbook.cli import options, reports, terminal
from rollbook.cli.commands.datasets import Command, locations, package_parameters


@click.command()
@package_parameters
@click.option(
    "--by", multiple=True, metavar="KEY", help="A tag whose values to compare. Repeatable."
)
@options.as_json
def study(folder: Path, sources: tuple[str, ...], as_json: bool, **given: Any) -> None:
    """Write a dataset with the group's fit and report.html.

    With no source, it reads the book. --by also takes odds_shown.

    \b
      rollbook study results one.jsonl two.jsonl --by condition
    """
    campaign = options.given("campaign")
    with terminal.progress_bar() as progress:
        found = rollbook.write_study(
            folder, locations(sources), campaign=campaign, progress=progress, **given
        )
    if as_json:
        terminal.emit_json(found)
        return
    reports.study.show_study(found)
    terminal.note(f"The report is {folder / 'report.html'}, beside its figures and the dataset.")


def _sizes(context: click.Context, option: click.Parameter, value: str) -> list[int]:
    if not re.fullmatch(r" *[1-9][0-9]{0,8} *(, *[1-9][0-9]{0,8} *){0,19}", value):
        raise click.BadParameter("Give a whole number, or several like 8,16,32.")
    return list(map(int, value.split(",")))


def _size(name: str, default: str, what: str) -> Callable[[Command], Command]:
    said = f"{what} Default: {default}."
    return click.option(name, default=default, metavar="N[,N]", callback=_sizes, help=said)


def _number(name: str, default: float, what: str) -> Callable[[Command], Command]:
    return click.option(name, default=default, metavar="X", help=f"{what} Default: {default:g}.")


@click.command()
@_number("--effect", 0.1, "The true shift in w. A positive one makes players cautious.")
@click.option(
    "--of",
    type=click.Choice(["condition", "stakes", "own-miss", "others-miss"]),
    default="condition",
    help="What causes it. Default: condition.",
)
@click.option(
    "--design",
    type=click.Choice(["tables", "players", "within"]),
    default="tables",
    help="Who has the condition: half the tables, half the players, or all for half the time.",
)
@_size("--tables", "8,16,32", "In the whole study.")
@_size("--players", "4", "At each table.")
@_size("--rolls", "30", "Push actions of each player.")
@_number("--w", 0.45, "The population's mean w.")
@_number("--sd", 0.1, "The SD of w between players at a table.")
@_number("--table-sd", 0.05, "The SD of w between tables.")
@_number("--beta", 12.0, "How sharply players choose.")
@_number("--lapse", 0.0, "The share of choices made by a coin.")
@click.option("--runs", default=200, metavar="N", help="Studies of each size. Default: 200.")
@click.option("--seed", default=0, metavar="S", help="The same seed gives the same figures.")
@options.as_json
def power(effect: float, as_json: bool, **plan: Any) -> None:
    """Work out how large a study must be to show an effect.

    It simulates studies of each size, and tests each as 'study' would.

    \b
      rollbook power --effect 0.1 --tables 8,16,32
      rollbook power --effect -0.1 --of stakes --tables 4 --rolls 20,40
    """
    with terminal.progress_bar() as progress:
        sizes = rollbook.power(effect, progress=progress, **plan)
    if as_json:
        terminal.emit_json_list(sizes)
    else:
        reports.study.show_power(sizes, effect)


COMMANDS = [study, power]
