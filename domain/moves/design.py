"""A study's design: tags, consent, and whether the odds are shown."""

from rollbook.domain import commands as cmd
from rollbook.domain import limits
from rollbook.domain.errors import Refused
from rollbook.domain.moves import finding
from rollbook.domain.moves.turn import Moves, Turn
from rollbook.domain.record import events as ev
from rollbook.domain.state.campaign import PARTICIPANT


def _tag(turn: Turn, command: cmd.Tag) -> None:
    player = finding.player(turn, command.name) if command.name else None
    key, value = command.key, command.value
    if key == PARTICIPANT and not player:
        if not (lone := finding.unnamed(turn)):
            raise Refused("A participant's id is a player's. Put their name before it.")
        player = lone.player
    last = turn.campaign.tag(player, key, turn.read)
    whose = turn.name_of(player) if player else "Play from here on"
    if value != ((last and last.value and turn.read(last.value)) or ""):
        words = turn.write(key, limits.NAME), turn.write_any(value, limits.NAME)
        turn.emit(ev.Tagged(*words, player))
    turn.hints.append(f"{whose} has the tag {key}={value}." if value else f"{whose} has no {key}.")


def _consent(turn: Turn, command: cmd.Consent) -> None:
    player = finding.someone(turn, command.name).player or finding.player(turn, command.name)
    if turn.campaign.player(player).consents != command.agrees:
        turn.emit(ev.ConsentStated(player, command.agrees))
    may = "may go into datasets" if command.agrees else "stays out of every dataset from now on"
    turn.hints.append(f"All of {turn.name_of(player)}'s play {may}.")


def _set_odds(turn: Turn, command: cmd.SetOdds) -> None:
    turn.emit(ev.OddsSet(command.shown))


MOVES: Moves = {cmd.Tag: _tag, cmd.Consent: _consent, cmd.SetOdds: _set_odds}
