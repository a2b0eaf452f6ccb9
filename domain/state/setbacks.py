"""The setbacks that stand, owed or lasting. They outlive their scenes, so the head keeps them."""

from msgspec import Struct

from rollbook.domain.record.commitments import Words
from rollbook.domain.rules import aurora
from rollbook.domain.state.people import Who
from rollbook.domain.state.roll import RollState
from rollbook.domain.state.scene import Scene


class Standing(Struct):
    who: Who
    character: int | None
    bought: int
    text: Words | None
    """None while it is only owed."""
    modifier: int

    @property
    def setback(self) -> aurora.Setback:
        setback = aurora.setback(self.bought)
        assert setback
        return setback

    def lapses(self, *, with_session: bool) -> bool:
        """Our ruling: a fleeting one lapses with its scene, a transitory one with its session."""
        lasts = self.setback.lasts
        return lasts == "fleeting" or (with_session and lasts == "transitory")


def standing(
    scene: Scene, roll: RollState, character: int | None, sessions_ended: int
) -> Standing | None:
    """What a roll's setback now is. The latest words for it that stand are its words."""
    bought = sum(made.choice == "buy" for made in roll.decisions)
    if not bought or roll.void or roll.cleared:
        return None
    paid = [line for line in map(scene.lines.__getitem__, roll.setback_lines) if not line.struck]
    text, modifier = (paid[-1].text, paid[-1].number) if paid else (None, 0)
    found = Standing(roll.player, character, bought, text, modifier)
    lapsed = scene.ended and found.lapses(with_session=scene.session <= sessions_ended)
    return None if lapsed else found
