"""Sessions, scenes, players and prose."""

from rollbook.domain import commands as cmd
from rollbook.domain import limits
from rollbook.domain.errors import Refused
from rollbook.domain.laws import dice
from rollbook.domain.moves import finding
from rollbook.domain.moves.turn import Moves, Turn
from rollbook.domain.record import events as ev
from rollbook.domain.record.commitments import Words
from rollbook.domain.state.roll import RollState
from rollbook.domain.state.scene import Scene


def _start_campaign(turn: Turn, command: cmd.StartCampaign) -> None:
    if not command.title:
        raise Refused("A campaign needs a title.")
    turn.emit(ev.CampaignStarted(turn.world.salt()[:8].hex(), turn.write(command.title)))


def _retitle(turn: Turn, command: cmd.Retitle) -> None:
    turn.emit(ev.CampaignRetitled(turn.write(command.title)))


def _warn_of_open_rolls(turn: Turn) -> None:
    if rolls := turn.state.latest.still_open():
        listed = ", ".join(f"{roll.id} ({turn.name_of(roll.player)})" for roll in rolls)
        turn.hints.append(
            f"Leaving scene {turn.state.latest.number} closed what was still open: {listed}. "
            "Each counts as a choice to stop."
        )


def _start_session(turn: Turn, command: cmd.StartSession) -> None:
    _warn_of_open_rolls(turn)
    if turn.campaign.session:
        _end_session(turn, cmd.EndSession())
    turn.emit(
        ev.SessionStarted(turn.campaign.sessions + 1, turn.write_any(command.title), command.date)
    )


def _end_session(turn: Turn, command: cmd.EndSession) -> None:
    if turn.campaign.session is None:
        raise Refused("No session is in progress. Start one with /session TITLE.")
    _end_scene(turn)
    turn.emit(ev.SessionEnded(turn.campaign.sessions))


def _start_scene(turn: Turn, command: cmd.StartScene) -> None:
    if turn.campaign.session is None:
        _start_session(turn, cmd.StartSession())
    _warn_of_open_rolls(turn)
    if command.title.isdecimal() and int(command.title[:9]) <= turn.state.head.scenes:
        turn.hints.append(
            f"That started a new scene with the title '{command.title}'. Play cannot go back to an "
            "earlier one."
        )
    _end_scene(turn)
    started = ev.SceneStarted(turn.campaign.sessions, turn.write_any(command.title))
    turn.emit(started, Scene.blank(turn.state.head.scenes + 1))


def _end_scene(turn: Turn) -> None:
    if not turn.state.latest.ended:
        for roll in turn.state.latest.still_open():
            move_on(turn, roll)
        turn.emit(ev.SceneEnded())


def scene_in_play(turn: Turn) -> Scene:
    if turn.state.latest.throw:
        raise dice.still_owed(turn.state)
    if turn.state.latest.ended:
        _start_scene(turn, cmd.StartScene())
    return turn.state.latest


def move_on(turn: Turn, roll: RollState) -> None:
    """Leaving a roll as it stands is an acceptance too."""
    if roll.open:
        turn.emit(ev.ResultAccepted(roll.number, implied=True))


def _join(turn: Turn, command: cmd.Join) -> None:
    name, character = command.name, command.character
    known = finding.whoever(turn.campaign, turn.read, name)
    if known and not known.in_character:
        player = known.player
        if not character:
            turn.hints.append(f"{turn.name_of(player)} is already a player.")
    else:
        player = len(turn.campaign.players) + 1
        turn.emit(ev.PlayerJoined(player, _free_name(turn, name, player)))
    current = turn.campaign.player(player).character
    if character and character != (current and turn.read(current)):
        turn.emit(ev.CharacterTaken(player, _free_name(turn, character, player)))


def _rename(turn: Turn, command: cmd.Rename) -> None:
    player = finding.player(turn, command.name)
    turn.emit(ev.PlayerRenamed(player, _free_name(turn, command.new_name, player)))


def _free_name(turn: Turn, name: str, player: int) -> Words:
    if not name or name.isdecimal() or name.startswith(("#", "/", "--")):
        raise Refused("A name cannot be empty or a number, or start with #, / or --.")
    taken = finding.whoever(turn.campaign, turn.read, name)
    if taken and taken.player != player:
        whose = f"{turn.name_of(taken.player)}'s character" if taken.in_character else "a player"
        raise Refused(f"'{name}' is already the name of {whose}. Choose another.")
    return turn.write(name, limits.NAME)


def _open_spreadsheet(turn: Turn, command: cmd.OpenSpreadsheet) -> None:
    number = len(turn.campaign.spreadsheets) + 1
    turn.emit(ev.SheetOpened(number, turn.write(command.name, limits.NAME)))


def _note_trait(turn: Turn, command: cmd.NoteTrait) -> None:
    turn.emit(ev.TraitNoted(finding.player(turn, command.name), turn.write(command.text)))


def _say(turn: Turn, command: cmd.Say) -> None:
    named = finding.speaker(turn, command)
    scene_in_play(turn)
    if named:
        turn.emit(ev.Spoke(named.player, turn.write(command.speech), named.in_character))
    else:
        turn.emit(ev.Narrated(turn.write(command.text)))


MOVES: Moves = {
    cmd.StartCampaign: _start_campaign,
    cmd.Retitle: _retitle,
    cmd.StartSession: _start_session,
    cmd.EndSession: _end_session,
    cmd.StartScene: _start_scene,
    cmd.Join: _join,
    cmd.Rename: _rename,
    cmd.NoteTrait: _note_trait,
    cmd.Say: _say,
    cmd.OpenSpreadsheet: _open_spreadsheet,
}
