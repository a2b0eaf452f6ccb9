"""Sessions, scenes, players and prose."""

from rollbook.domain import limits
from rollbook.domain.errors import Refused
from rollbook.domain.laws import dice
from rollbook.domain.moves import finding
from rollbook.domain.moves.turn import Turn
from rollbook.domain.record import events as ev
from rollbook.domain.record.commitments import Words
from rollbook.domain.state.roll import RollState
from rollbook.domain.state.scene import Scene


def start_campaign(turn: Turn, title: str) -> None:
    if not title:
        raise Refused("A campaign needs a title.")
    turn.emit(ev.CampaignStarted(turn.world.salt()[:8].hex(), turn.write(title)))


def retitle(turn: Turn, title: str) -> None:
    turn.emit(ev.CampaignRetitled(turn.write(title)))


def start_session(turn: Turn, title: str = "", date: str | None = None) -> None:
    if turn.campaign.session:
        end_session(turn)
    turn.emit(ev.SessionStarted(turn.campaign.sessions + 1, turn.write_any(title), date))


def end_session(turn: Turn) -> None:
    if turn.campaign.session is None:
        raise Refused("No session is in progress. Start one with /session TITLE.")
    end_scene(turn)
    turn.emit(ev.SessionEnded(turn.campaign.sessions))


def start_scene(turn: Turn, title: str = "") -> None:
    if turn.campaign.session is None:
        start_session(turn)
    end_scene(turn)
    started = ev.SceneStarted(turn.campaign.sessions, turn.write_any(title))
    turn.emit(started, Scene.blank(turn.state.head.scenes + 1))


def end_scene(turn: Turn) -> None:
    if not turn.state.latest.ended:
        for roll in turn.state.latest.still_open():
            move_on(turn, roll)
        turn.emit(ev.SceneEnded())


def scene_in_play(turn: Turn) -> Scene:
    if turn.state.latest.throw:
        raise dice.still_owed(turn.state)
    if turn.state.latest.ended:
        start_scene(turn)
    return turn.state.latest


def move_on(turn: Turn, roll: RollState) -> None:
    """Leaving a roll as it stands is an acceptance too."""
    if roll.open:
        turn.emit(ev.ResultAccepted(roll.number, implied=True))


def join(turn: Turn, name: str, character: str = "") -> None:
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


def rename(turn: Turn, name: str, new_name: str) -> None:
    player = finding.player(turn, name)
    turn.emit(ev.PlayerRenamed(player, _free_name(turn, new_name, player)))


def _free_name(turn: Turn, name: str, player: int) -> Words:
    if not name or name.isdecimal() or name.startswith(("#", "/", "--")):
        raise Refused("A name cannot be empty or a number, or start with #, / or --.")
    taken = finding.whoever(turn.campaign, turn.read, name)
    if taken and taken.player != player:
        whose = f"{turn.name_of(taken.player)}'s character" if taken.in_character else "a player"
        raise Refused(f"'{name}' is already the name of {whose}. Choose another.")
    return turn.write(name, limits.NAME)


def note_trait(turn: Turn, name: str, text: str) -> None:
    turn.emit(ev.TraitNoted(finding.player(turn, name), turn.write(text)))


def say(turn: Turn, text: str, speaker: str = "", speech: str = "") -> None:
    """Speech if `speaker` is someone at the table, and otherwise the whole text as narration."""
    named = finding.whoever(turn.campaign, turn.read, speaker) if speech else None
    scene_in_play(turn)
    if named:
        turn.emit(ev.Spoke(named.player, turn.write(speech), named.in_character))
    else:
        turn.emit(ev.Narrated(turn.write(text)))
