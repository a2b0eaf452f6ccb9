"""Statistics, exact odds and simulated play."""

from pathlib import Path

import click

from rollbook.cli import options, reports, terminal
from rollbook.cli.commands.odds import odds
from rollbook.domain.text import counted


@click.command()
@click.option("--player", metavar="NAME", help="One player, in detail.")
@options.session
@click.option("--scene", type=options.NUMBER, metavar="N", help="Only this scene.")
@options.until
@click.option("--implied/--no-implied", default=True, help="Count moving on as a decision to stop.")
@click.option(
    "--by", type=click.Choice(["session", "scene", "task"]), help="Show MoS totals for each."
)
@options.as_json
def stats(
    player: str | None,
    session: int | None,
    scene: int | None,
    until: int | None,
    implied: bool,
    by: str | None,
    as_json: bool,
) -> None:
    """Tell each player's boldness from their luck.

    \b
      rollbook stats
      rollbook stats --player Ana --session 1
    """
    with options.the_book() as book:
        figures = book.stats(
            player=player, session=session, scene=scene, until=until, implied=implied
        )
    if as_json:
        terminal.emit_json(figures)
    elif by:
        reports.stats.show_mos(figures, by)
    elif player is not None:
        reports.stats.show_player(figures.players[0])
    else:
        reports.stats.show_summary(figures)


@click.command()
@options.until
@options.as_json
def fairness(until: int | None, as_json: bool) -> None:
    """Look for biased dice, as often as you like.

    \b
      rollbook fairness
    """
    with options.the_book() as book:
        tests = book.fairness(until=until)
        if as_json:
            terminal.emit_json({"tests": tests})
        else:
            reports.fairness.show_fairness(tests, book.stats(until=until).players)


@click.command()
@click.option(
    "--events",
    type=options.NUMBER,
    default=10_000,
    metavar="N",
    help="At least this many. Default: 10000.",
)
@click.option("--seed", type=int, default=0, metavar="S", help="The same seed gives the same play.")
@click.option(
    "--player",
    "players",
    multiple=True,
    metavar="NAME:POLICY",
    help="threshold=0..4, or w=0..1 and beta; and buy=N. Repeatable. Default: four players.",
)
@click.option(
    "--stakes",
    type=float,
    metavar="RATE",
    help="The share of actions with stakes stated first. Default: 0, or 0.5 if they sway a player.",
)
@click.option("--tag", "tags", multiple=True, metavar="KEY=VALUE", help="Tag the play. Repeatable.")
@click.option(
    "--truth", type=options.PATH, metavar="FILE", help="Write the players' parameters as JSON."
)
@options.as_json
def simulate(
    events: int,
    seed: int,
    players: tuple[str, ...],
    stakes: float | None,
    tags: tuple[str, ...],
    truth: Path | None,
    as_json: bool,
) -> None:
    """Fill a new book with seeded play.

    A policy can also shift w, upward for caution: stakes (when they are agreed), miss (after one's
    own), others (after another's Miss), drift (over the whole run), mood (an SD, by session) and
    swing (up or down, by scene). lapse is the share of choices made by a coin.

    \b
      rollbook --book sim.rollbook simulate --events 2000 --seed 1
      rollbook --book two.rollbook simulate --player A:threshold=2 --player B:w=0.3,beta=12,buy=2
      rollbook --book calm.rollbook simulate --player A:stakes=0.1 --tag arm=calm --truth t.json
    """
    with options.the_book() as book:
        done = book.simulate(
            events,
            seed=seed,
            players=players,
            stakes=stakes,
            tags=tags,
            truth=truth,
        )
    if done.created:
        options.say_created(book)
    if as_json:
        terminal.emit_json(
            {"events": done.events, "seed": seed, "players": done.players, "truth": done.truth}
        )
    else:
        terminal.say(f"Simulated {counted(done.events, 'event')} from seed {seed}, played by:")
        for policy in done.players:
            terminal.say(policy, "  ")


COMMANDS = [stats, fairness, odds, simulate]
