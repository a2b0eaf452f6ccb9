"""Planning a study, and analysing it."""

import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, get_args

import click

import rollbook
from rollbook.cli import options, reports, terminal
from rollbook.cli.commands.datasets import Command, note_pseudonyms, package_parameters, packaged
from rollbook.domain.statistics.study.plan import RUNS, TABLES, Cause, Design, Plan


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
    found = packaged(rollbook.write_study, folder, sources, given)
    if as_json:
        terminal.emit_json(found)
        return
    reports.study.show_study(found)
    terminal.note(f"The report is {folder / 'report.html'}, beside its figures and the dataset.")
    note_pseudonyms(names=given["names"])


def _sizes(context: click.Context, option: click.Parameter, value: str) -> list[int]:
    if not re.fullmatch(r" *[1-9][0-9]{0,8} *(, *[1-9][0-9]{0,8} *){0,19}", value):
        raise click.BadParameter("Give a whole number, or several like 8,16,32.")
    return list(map(int, value.split(",")))


def _size(name: str, sizes: Iterable[int], what: str) -> Callable[[Command], Command]:
    default = ",".join(map(str, sizes))
    said = f"{what} Default: {default}."
    return click.option(name, default=default, metavar="N[,N]", callback=_sizes, help=said)


def _number(name: str, default: float, what: str) -> Callable[[Command], Command]:
    said = f"{what} Default: {default:g}."
    return click.option(name, type=float, default=default, metavar="X", help=said)


@click.command()
@_number("--effect", Plan.effect, "The true shift in w. A positive one makes players cautious.")
@click.option(
    "--of",
    type=click.Choice(get_args(Cause)),
    default=Plan.of,
    help=f"What causes it. Default: {Plan.of}.",
)
@click.option(
    "--design",
    type=click.Choice(get_args(Design)),
    default=Plan.design,
    help="Who has the condition: half the tables, half the players, or all for half the time.",
)
@_size("--tables", TABLES, "In the whole study.")
@_size("--players", [Plan.players], "At each table.")
@_size("--rolls", [Plan.rolls], "Push actions of each player.")
@_number("--w", Plan.w, "The population's mean w.")
@_number("--sd", Plan.sd, "The SD of w between players at a table.")
@_number("--table-sd", Plan.table_sd, "The SD of w between tables.")
@_number("--beta", Plan.beta, "How sharply players choose.")
@_number("--lapse", Plan.lapse, "The share of choices made by a coin.")
@click.option("--runs", default=RUNS, metavar="N", help=f"Studies of each size. Default: {RUNS}.")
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
