"""The Campaign aggregate: players, sessions, house rules, the game, tasks and the seal."""

from collections.abc import Callable
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from rollbook.domain.record import events as ev
from rollbook.domain.record.commitments import Reader, Words
from rollbook.domain.record.entry import CAMPAIGN, Entry
from rollbook.domain.rules.aurora import HouseRules
from rollbook.domain.text import folded, mentions


class PlayerState(Struct):
    names: list[Words]
    """Every name that the player has gone by. The last is the current one."""
    character: Words | None = None
    traits: list[Words] = []
    forgotten: bool = False


class Campaign(Struct):
    id: str = CAMPAIGN
    version: int = 0
    identity: str = ""
    title: Words | None = None
    started: int = 0
    players: list[PlayerState] = []
    sessions: int = 0
    session: ev.SessionStarted | None = None
    """The session in progress."""
    rules: HouseRules = HouseRules()
    game: Words | None = None
    tables: list[ev.TableDefined] = []
    tasks: list[ev.TaskDeclared] = []
    dice_mode: ev.DiceMode = "random"
    seal: ev.SealCommitted | None = None
    nonce: str | None = None
    nonces: list[str] = []
    """Those of every seal so far."""
    spreadsheets: list[Words] = []

    def player(self, number: int) -> PlayerState:
        return self.players[number - 1]

    def name_of(self, number: int, read: Reader) -> str:
        return read(self.player(number).names[-1]) or f"Redacted player {number}"

    def under_pseudonyms(self, read: Reader, pseudonym: Callable[[int], str]) -> Reader:
        """A reader in which players' names, past and present, give way wherever they stand."""
        aliases = {
            words: pseudonym(number)
            for number, player in enumerate(self.players, 1)
            for words in player.names
        }
        by_name = {folded(read(words) or ""): alias for words, alias in aliases.items()}
        pattern = mentions(filter(None, map(read, aliases)))

        def disguised(words: Words) -> str | None:
            text = read(words)
            if words in aliases or text is None:
                return aliases.get(words)
            return pattern.sub(lambda found: by_name.get(folded(found[0]), "a player"), text)

        return disguised

    def table_for(self, role: ev.TableRole) -> ev.TableDefined | None:
        return next((table for table in self.tables if table.role == role), None)

    def evolve(self, entry: Entry) -> None:
        self.version = entry.version
        STEPS[type(entry.data)](self, entry.data, entry.time)


def _session_started(campaign: Campaign, event: ev.SessionStarted, time: int) -> None:
    campaign.sessions, campaign.session = event.session, event


def _session_ended(campaign: Campaign, event: ev.SessionEnded, time: int) -> None:
    campaign.session = None


def _task_declared(campaign: Campaign, event: ev.TaskDeclared, time: int) -> None:
    campaign.tasks.append(event)


def _house_rules_set(campaign: Campaign, event: ev.HouseRulesSet, time: int) -> None:
    campaign.rules = event.rules


def _campaign_started(campaign: Campaign, event: ev.CampaignStarted, time: int) -> None:
    campaign.identity, campaign.title, campaign.started = event.campaign, event.title, time


def _campaign_retitled(campaign: Campaign, event: ev.CampaignRetitled, time: int) -> None:
    campaign.title = event.title


def _task_goal_changed(campaign: Campaign, event: ev.TaskGoalChanged, time: int) -> None:
    campaign.tasks[event.task - 1] = replace(campaign.tasks[event.task - 1], goal=event.goal)


def _player_joined(campaign: Campaign, event: ev.PlayerJoined, time: int) -> None:
    campaign.players.append(PlayerState([event.name]))


def _player_renamed(campaign: Campaign, event: ev.PlayerRenamed, time: int) -> None:
    campaign.player(event.player).names.append(event.name)


def _character_taken(campaign: Campaign, event: ev.CharacterTaken, time: int) -> None:
    player = campaign.player(event.player)
    player.character, player.traits = event.name, []


def _trait_noted(campaign: Campaign, event: ev.TraitNoted, time: int) -> None:
    campaign.player(event.player).traits.append(event.text)


def _player_forgotten(campaign: Campaign, event: ev.PlayerForgotten, time: int) -> None:
    campaign.player(event.player).forgotten = True


def _game_loaded(campaign: Campaign, event: ev.GameLoaded, time: int) -> None:
    campaign.game, campaign.tables = event.title, []


def _table_defined(campaign: Campaign, event: ev.TableDefined, time: int) -> None:
    campaign.tables.append(event)


def _dice_mode_set(campaign: Campaign, event: ev.DiceModeSet, time: int) -> None:
    campaign.dice_mode = event.mode


def _seal_committed(campaign: Campaign, event: ev.SealCommitted, time: int) -> None:
    campaign.seal, campaign.nonce = event, None


def _nonce_supplied(campaign: Campaign, event: ev.NonceSupplied, time: int) -> None:
    campaign.nonce = event.nonce
    campaign.nonces.append(event.nonce)


def _sheet_opened(campaign: Campaign, event: ev.SheetOpened, time: int) -> None:
    campaign.spreadsheets.append(event.name)


STEPS: dict[type[ev.Event], Callable[[Campaign, Any, int], None]] = {
    ev.SessionStarted: _session_started,
    ev.SessionEnded: _session_ended,
    ev.TaskDeclared: _task_declared,
    ev.HouseRulesSet: _house_rules_set,
    ev.CampaignStarted: _campaign_started,
    ev.CampaignRetitled: _campaign_retitled,
    ev.TaskGoalChanged: _task_goal_changed,
    ev.PlayerJoined: _player_joined,
    ev.PlayerRenamed: _player_renamed,
    ev.CharacterTaken: _character_taken,
    ev.TraitNoted: _trait_noted,
    ev.PlayerForgotten: _player_forgotten,
    ev.GameLoaded: _game_loaded,
    ev.TableDefined: _table_defined,
    ev.DiceModeSet: _dice_mode_set,
    ev.SealCommitted: _seal_committed,
    ev.NonceSupplied: _nonce_supplied,
    ev.SheetOpened: _sheet_opened,
    ev.WordsRedacted: lambda campaign, event, time: None,
}
