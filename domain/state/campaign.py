"""The Campaign aggregate: players, sessions, house rules, the game, tasks and the seal."""

from collections.abc import Callable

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
        match event := entry.data:
            case ev.SessionStarted():
                self.sessions, self.session = event.session, event
            case ev.SessionEnded():
                self.session = None
            case ev.TaskDeclared():
                self.tasks.append(event)
            case ev.HouseRulesSet():
                self.rules = event.rules
            case ev.CampaignStarted():
                self.identity, self.title, self.started = event.campaign, event.title, entry.time
            case ev.CampaignRetitled():
                self.title = event.title
            case ev.TaskGoalChanged():
                self.tasks[event.task - 1] = replace(self.tasks[event.task - 1], goal=event.goal)
            case ev.PlayerJoined():
                self.players.append(PlayerState([event.name]))
            case ev.PlayerRenamed():
                self.player(event.player).names.append(event.name)
            case ev.CharacterTaken():
                player = self.player(event.player)
                player.character, player.traits = event.name, []
            case ev.TraitNoted():
                self.player(event.player).traits.append(event.text)
            case ev.PlayerForgotten():
                self.player(event.player).forgotten = True
            case ev.GameLoaded():
                self.game, self.tables = event.title, []
            case ev.TableDefined():
                self.tables.append(event)
            case ev.DiceModeSet():
                self.dice_mode = event.mode
            case ev.SealCommitted():
                self.seal, self.nonce = event, None
            case ev.NonceSupplied():
                self.nonce = event.nonce
                self.nonces.append(event.nonce)
            case ev.SheetOpened():
                self.spreadsheets.append(event.name)
