"""What a form at the live table needs to know before it can be filled in."""

from fractions import Fraction
from typing import NamedTuple

from rollbook.domain import commands as cmd
from rollbook.domain.laws.rolls import require_lawful_pool
from rollbook.domain.moves import finding
from rollbook.domain.moves.pools import pool_for
from rollbook.domain.moves.turn import Turn
from rollbook.domain.projections.moment import AtHand, Moment, at_hand, moment_of
from rollbook.domain.projections.recap import MatrixPrompt, prompts_left
from rollbook.domain.projections.status import Part, Status, status_of
from rollbook.domain.record import events as ev
from rollbook.domain.record.commitments import shown, titled
from rollbook.domain.rules import odds
from rollbook.domain.state.roll import RollId
from rollbook.infrastructure.storage.past import StoredLog
from rollbook.infrastructure.storage.reading import Reading
from rollbook.infrastructure.storage.store import Store
from rollbook.infrastructure.world import SystemWorld

_RIVALS = 8


class Choices(NamedTuple):
    status: Status
    moment: Moment
    tests: list[AtHand]
    """The scene's latest, which a new one may oppose."""
    has_question: bool
    prompts: list[MatrixPrompt]
    sessions: list[Part]
    receipt: str


class Prospect(NamedTuple):
    half_dice: int
    success: Fraction | None
    """None while the odds are hidden."""
    setbacks: int
    """The half dice that standing setbacks add, which is none or fewer."""
    actions: int


def _idle_turn(reading: Reading) -> Turn:
    """For asking what a move would find. Nothing is emitted on it."""
    return Turn(reading.state(), SystemWorld(), reading.read, log=StoredLog(reading))


def choices(store: Store) -> Choices:
    with store.reading() as reading:
        state = reading.state()
        campaign, scene = state.campaign, state.latest
        read = campaign.standing(reading.read)
        reading.lexicon.expect(campaign.worded.values())
        reading.lexicon.expect(start.title for start in campaign.session_starts)
        rolls = [] if scene.ended else [roll for roll in scene.rolls if not roll.void]
        tests = [roll for roll in rolls if roll.kind == "test"][-_RIVALS:]
        return Choices(
            status_of(state, read),
            moment_of(state, read),
            [at_hand(state, read, scene, roll) for roll in reversed(tests)],
            any(roll.kind in ("oracle", "quick") for roll in rolls),
            prompts_left(state, read),
            [
                Part(start.session, titled(read, start.title, ev.session_key(start.session)))
                for start in campaign.session_starts
            ],
            str(reading.receipt()),
        )


def roll(store: Store, wanted: RollId) -> AtHand:
    with store.reading() as reading:
        turn = _idle_turn(reading)
        return at_hand(turn.state, turn.read, *finding.by_id(turn, wanted))


def consents(store: Store) -> dict[int, tuple[str, bool | None]]:
    """Each player's name and answer. One who has left may still withdraw."""
    with store.reading() as reading:
        campaign = reading.campaign()
        return {
            number: (campaign.name_of(number, reading.read), player.consents)
            for number, player in enumerate(campaign.players, 1)
            if not player.forgotten
        }


def words_at(store: Store, position: int) -> str:
    with store.reading() as reading:
        turn = _idle_turn(reading)
        first = next(iter(turn.entry_at(position).data.commitments()), None)
        return shown(turn.read, first)


def prospect(store: Store, test: cmd.TakeTest) -> Prospect:
    """The pool that a test would throw, with the sheet, the turn's actions and any setbacks."""
    with store.reading() as reading:
        turn = _idle_turn(reading)
        pool = pool_for(turn, finding.in_play(turn, test.name), test.hand)
        require_lawful_pool(pool)
        success = odds.success(odds.pool(pool.half_dice, turn.campaign.rules))
        setbacks = sum(term.half_dice for term in pool.modifiers[len(test.hand.modifiers) :])
        told = None if turn.campaign.hides_odds else success
        return Prospect(pool.half_dice, told, setbacks, pool.extra_actions + 1)
