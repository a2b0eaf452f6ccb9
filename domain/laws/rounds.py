"""Laws of shared dice: the decision and every pledge come first, and then all values or none."""

from itertools import pairwise

from rollbook.domain.errors import ForgedThrow
from rollbook.domain.laws.common import SceneLaws, require_next, require_player
from rollbook.domain.record import events as ev
from rollbook.domain.record.rounds import TABLE, derive_face, pledge_of
from rollbook.domain.state.play import State
from rollbook.domain.state.scene import Scene, Throw


def in_the_air(state: State) -> ev.RoundOpened | None:
    """The round that is waiting for its values, if there is one."""
    throw = state.latest.throw
    return throw.round if throw and not throw.key else None


def shared_face(throw: Throw) -> int:
    """The only face that the throw's next die may show."""
    return derive_face(throw.key, throw.landed + 1, throw.sides[throw.landed])


def require_die_of_round(throw: Throw, die: ev.DieRolled) -> None:
    if throw.key:
        if (die.source, die.face) != ("shared", derived := shared_face(throw)):
            raise ForgedThrow(
                f"The round's values give a shared {derived}, not a {die.source} {die.face}."
            )
    elif throw.round:
        raise ForgedThrow("This die comes before its round's values, or in their place.")
    elif die.source != "random":
        raise ForgedThrow(f"A {die.source} die has no round's values to follow from.")


def _waiting(state: State) -> ev.RoundOpened:
    if opened := in_the_air(state):
        return opened
    raise ForgedThrow("No round is waiting for its values.")


def _opened(state: State, scene: Scene, event: ev.RoundOpened) -> None:
    throw = scene.throw
    if not throw or throw.landed or throw.round or state.campaign.dice_mode != "random":
        raise ForgedThrow("No throw of random dice was waiting for a round.")
    require_next("round", event.round, state.head.rounds)
    if event.sides != throw.sides:
        raise ForgedThrow("This round is not for the dice that are owed.")
    players = [pledge.player for pledge in event.pledges]
    if not players or any(first >= second for first, second in pairwise(players)):
        raise ForgedThrow("A round has one or more players' pledges, once each and in order.")
    for player in players:
        require_player(state, player)


def _revealed(state: State, scene: Scene, event: ev.RoundRevealed) -> None:
    opened = _waiting(state)
    if len(event.values) != len(opened.pledges):
        raise ForgedThrow("A throw lands on a value for every pledge, and never on fewer.")
    if pledge_of(opened.round, TABLE, event.own) != opened.own:
        raise ForgedThrow("The table's own value is not the one that it pledged.")
    for pledge, value in zip(opened.pledges, event.values, strict=True):
        if pledge_of(opened.round, pledge.player, value) != pledge.hash:
            raise ForgedThrow(f"The value of player {pledge.player} is not the one pledged.")


def _broken(state: State, scene: Scene, event: ev.RoundBroken) -> None:
    pledged = [pledge.player for pledge in _waiting(state).pledges]
    if list(event.missing) != [player for player in pledged if player in event.missing]:
        raise ForgedThrow("Only players who pledged can be missing, once each and in order.")


LAWS: SceneLaws = {ev.RoundOpened: _opened, ev.RoundRevealed: _revealed, ev.RoundBroken: _broken}
