"""From what a line says to the player, roll or task that it means. Nothing is guessed."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from rollbook.domain.commands import Say, Target
from rollbook.domain.errors import FacesNeeded, Refused, WhoseRoll
from rollbook.domain.laws import dice
from rollbook.domain.moves.turn import Turn
from rollbook.domain.record.commitments import Reader
from rollbook.domain.state.campaign import Campaign
from rollbook.domain.state.roll import PUSHABLE, RollId, RollState
from rollbook.domain.state.scene import Scene
from rollbook.domain.text import did_you_mean, excerpt, folded, mentions


class Named(NamedTuple):
    player: int
    in_character: bool


def whoever(campaign: Campaign, read: Reader, name: str) -> Named | None:
    """The player with that name or character. '#2' reaches one whose name is erased."""
    wanted = folded(name)
    for number, player in enumerate(campaign.players, 1):
        if wanted in (folded(campaign.name_of(number, read)), f"#{number}"):
            return Named(number, in_character=False)
        if player.character and wanted and wanted == folded(read(player.character) or ""):
            return Named(number, in_character=True)
    return None


def player_in(campaign: Campaign, read: Reader, name: str) -> int:
    if found := whoever(campaign, read, name):
        return found.player
    names = [campaign.name_of(number + 1, read) for number in range(len(campaign.players))]
    characters = [read(one.character) or "" for one in campaign.players if one.character]
    longer = [one for one in names + characters if folded(name) in folded(one).split()]
    close = (
        f" Did you mean {' or '.join(longer[:3])}?"
        if longer
        else did_you_mean(name, names + characters)
    )
    known = f" The players are {excerpt(', '.join(names), 200)}." if names else ""
    raise Refused(
        f"No player is called '{excerpt(name)}'.{close or known} A new one joins with /player NAME."
    )


def player(turn: Turn, name: str) -> int:
    return player_in(turn.campaign, turn.read, name)


def speaker(turn: Turn, said: Say) -> Named | None:
    return whoever(turn.campaign, turn.read, said.speaker) if said.speech else None


def known_task(turn: Turn, name: str) -> int | None:
    return turn.task_names.number_of(name, turn.read)


def task(turn: Turn, name: str) -> int:
    if number := known_task(turn, name):
        return number
    names = [turn.read(known.name) or "" for known in turn.campaign.tasks]
    part = mentions([name])
    fitting = [number for number, whole in enumerate(names, 1) if part.search(whole)]
    if len(fitting) == 1:
        return fitting[0]
    if fitting:
        listed = excerpt(", ".join(f"'{names[number - 1]}'" for number in fitting), 200)
        raise Refused(f"'{excerpt(name)}' could be any of {listed}. Give more of the task's name.")
    raise Refused(
        f"No task is called '{excerpt(name)}'.{did_you_mean(name, names)} "
        "Declare one with /task NAME --goal N."
    )


def by_id(turn: Turn, wanted: RollId) -> tuple[Scene, RollState]:
    if 1 <= wanted.scene <= turn.state.head.scenes:
        scene = turn.state.scene(wanted.scene)
        if 1 <= wanted.roll <= len(scene.rolls):
            return scene, scene.roll(wanted.roll)
    raise Refused(f"There is no roll {wanted}. 'rollbook rolls' lists them.")


@contextmanager
def acting_on(turn: Turn, target: Target, *, test: bool = False) -> Iterator[RollState]:
    """The roll that a line acts on. If it cannot take the line, the open ones are listed."""
    if turn.state.latest.throw:
        raise dice.still_owed(turn.state)
    roll = roll_meant(turn, target, test=test)
    try:
        yield roll
    except (FacesNeeded, WhoseRoll):
        raise
    except Refused as refusal:
        others = _open_rolls(turn, but=roll)
        raise type(refusal)(f"{refusal}{'' if target.id else others}") from None


def roll_meant(turn: Turn, target: Target, *, test: bool = False) -> RollState:
    scene = turn.state.latest
    whose = player(turn, target.name) if target.name else None
    if target.id:
        scene, roll = by_id(turn, target.id)
        if scene.ended:
            raise Refused(f"Scene {scene.number} has ended, and now takes only corrections.")
        if whose and roll.player != whose:
            raise Refused(f"Roll {roll.id} is {turn.name_of(roll.player)}'s, not {target.name}'s.")
        return roll
    rolls = [] if scene.ended else scene.rolls
    if whose:
        theirs = (roll for roll in reversed(rolls) if roll.player == whose)
        if test:
            theirs = (roll for roll in theirs if roll.kind == "test" and not roll.void)
        elif whose in scene.open_rolls:
            return scene.roll(scene.open_rolls[whose])
        if latest := next(theirs, None):
            return latest
        what = "Aurora test" if test else "roll"
        raise Refused(f"{turn.name_of(whose)} has no {what} in this scene.{_open_rolls(turn)}")
    if not rolls:
        raise Refused("This scene has no roll yet. Begin one with /roll, /ask or /test.")
    if scene.last_acted_on != len(rolls):
        raise Refused(
            f"That could mean roll {scene.roll(scene.last_acted_on).id}, which was acted on last, "
            f"or roll {rolls[-1].id}, the latest. Say which with --roll ID.{_open_rolls(turn)}"
        )
    return rolls[-1]


def _open_rolls(turn: Turn, but: RollState | None = None) -> str:
    listed = [
        f"{roll.id} ({turn.name_of(roll.player)})"
        for roll in turn.state.latest.still_open()
        if roll is not but and (roll.kind not in PUSHABLE or turn.has_seen(roll))
    ]
    return f" Open rolls: {', '.join(listed)}." if listed else ""
