"""The audit's conclusions in a player's words. It never claims more than it proved."""

from collections.abc import Iterator, Mapping

from rollbook.domain.words import counted
from rollbook.infrastructure.audit.report import SealRecord


def established(events: int, covered: int, seals: list[SealRecord]) -> Iterator[str]:
    yield f"The record of {counted(events, 'event')} is consistent, and breaks no rule of play."
    if covered:
        yield f"Events 1 to {covered:,} are exactly as they were when your receipt was made."
    for seal in seals:
        provided = (
            f"provided that the receipt was posted before {seal.nonce_from} gave the nonce, and "
            f"that the nonce was {seal.nonce}."
        )
        if seal.established and (sealed := seal.throws - seal.called_throws):
            yield (
                f"In the {counted(sealed, 'sealed throw')} under seal {seal.seal}, no face was "
                f"chosen, skipped or rolled again, {provided}"
            )
        if seal.established and seal.called_throws_covered:
            yield (
                f"In the {counted(seal.called_throws_covered, 'called throw')} under seal "
                f"{seal.seal} that your receipts cover, no face was chosen, skipped, rolled again "
                "or seen ahead. That holds for those who watched the calls and find the same "
                f"digits in the replay, {provided}"
            )


def not_established(
    events: int, covered: int, dice: Mapping[str, int], seals: list[SealRecord], unsealed: int
) -> Iterator[str]:
    if not covered:
        yield (
            "That the record is the original. Whoever holds it could have rewritten all of it, "
            "and only a receipt that you kept would show that: pass one with --receipt."
        )
    elif covered < events:
        yield (
            f"That the {counted(events - covered, 'event')} after position {covered:,} are as "
            "first recorded: no receipt covers them yet."
        )
    yield "That what was entered is what happened, or that the clock times are true."
    for source in ("physical", "transcribed", "random"):
        if dice.get(source):
            entered = counted(dice[source], f"{source} die was", f"{source} dice were")
            yield f"That the {entered} really rolled, or rolled only once."
    if dice.get("seeded"):
        yield f"Anything about the {counted(dice['seeded'], 'seeded die', 'seeded dice')}."
    for seal in seals:
        if seal.throws and not seal.established:
            yield (
                f"Anything about the throws under seal {seal.seal}. That takes a receipt which "
                f"ends at a position from {seal.position:,} to {(seal.nonce_position or 1) - 1:,}, "
                "between the commitment and the nonce."
            )
        elif seal.throws > seal.called_throws:
            yield f"That the keeper did not look ahead at the uncalled throws of seal {seal.seal}."
    if uncovered := sum(seal.called_throws - seal.called_throws_covered for seal in seals):
        yield (
            f"That the digits on record are those that were called, for the "
            f"{counted(uncovered, 'called throw')} that no receipt covers."
        )
    if any(seal.called_throws for seal in seals):
        yield "To anyone who was not there, that calls were fresh and not agreed with the keeper."
    if unsealed:
        yield (
            f"That the table agreed to step outside the seal, as it did for "
            f"{counted(unsealed, 'die', 'dice')} thrown after the first seal was made."
        )
