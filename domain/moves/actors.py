"""Who may give a command. This is not a law: the record does not say who typed what."""

from typing import NamedTuple

from rollbook.domain import commands as cmd
from rollbook.domain.errors import NotYours
from rollbook.domain.moves import finding
from rollbook.domain.moves.turn import Turn


class Actor(NamedTuple):
    """Whoever gives a command. One who neither keeps the book nor plays can only read."""

    player: int | None = None
    keeps_the_book: bool = False


KEEPER = Actor(keeps_the_book=True)


def require_allowed(turn: Turn, actor: Actor, command: cmd.Command) -> None:
    if actor.keeps_the_book:
        return
    if actor.player is None or not _is_for(turn, actor.player, command):
        raise NotYours("That is for another player, or the keeper, to enter.")
    if getattr(command, "faces", None) is not None and turn.campaign.dice_mode != "physical":
        raise NotYours("Only the keeper can enter faces while the dice are not physical.")


def _is_for(turn: Turn, player: int, command: cmd.Command) -> bool:
    """A command that is not named here is the keeper's alone."""
    match command:
        case cmd.Begins() | cmd.NoteTrait() | cmd.FillSheet() | cmd.DeclareActions():
            return finding.someone(turn, command.name).player == player
        case cmd.Reopen():
            return False
        case cmd.OnARoll():
            test = isinstance(command, cmd.Spend)
            return finding.roll_meant(turn, command.target, test=test).player == player
        case cmd.Say():
            speaker = finding.speaker(turn, command)
            return speaker is None or speaker.player == player
        case cmd.StartScene():
            return turn.state.latest.open_rolls.keys() <= {player}
    return isinstance(command, cmd.RollTable | cmd.RollMatrix | cmd.PickPrompt)
