"""The audit, for a player who has never heard of a Merkle tree."""

from dataclasses import astuple

from rollbook.cli import terminal
from rollbook.cli.reports.drawing import heading, table
from rollbook.domain.words import counted
from rollbook.infrastructure.audit.report import Audit, Finding, SealRecord

_COLUMNS = ("Voids", "Amended", "Reassigned", "Struck", "Redacted", "Seals", "Nonces", "Abandoned")


def _verdict(audit: Audit) -> tuple[str, str]:
    if not audit.ok:
        count = len(audit.findings) + audit.findings_not_listed
        return f"FAILED, with {counted(count, 'finding')}.", "red"
    if not audit.covered:
        return "Consistent, but not checked against any receipt.", "yellow"
    if audit.uncovered:
        return f"Verified up to position {audit.covered:,}, and consistent after it.", "green"
    return "Verified against your receipt, from first event to last.", "green"


def _located(finding: Finding) -> str:
    place = [f"position {finding.position}"] * bool(finding.position)
    place += [f"scene {finding.scene}"] * bool(finding.scene)
    return f"{', '.join(place) or 'whole record'} [{finding.cause}]: {finding.message}"


def _seal(seal: SealRecord) -> str:
    nonce = f"nonce {seal.nonce} from {seal.nonce_from} at {seal.nonce_position}"
    return (
        f"Seal {seal.seal}: made{f' by {seal.keeper}' if seal.keeper else ''} at position "
        f"{seal.position}, {nonce if seal.nonce else 'no nonce'}, {counted(seal.throws, 'throw')} "
        f"({seal.called_throws:,} called)."
    )


def _bullets(title: str, lines: list[str]) -> None:
    if lines:
        terminal.say()
        heading(title)
        for line in lines:
            terminal.say(line, "  - ")


def show_audit(audit: Audit) -> None:
    verdict, colour = _verdict(audit)
    heading(f"Audit of {audit.title or 'the record'}: {counted(audit.events, 'event')}")
    terminal.say(verdict, bold=True, fg=colour)
    more = [f"... and {audit.findings_not_listed:,} more."] * bool(audit.findings_not_listed)
    _bullets("Findings", [*map(_located, audit.findings), *more])
    _bullets("Established", audit.established)
    _bullets("Not established", audit.not_established)
    held = sum(check.holds for check in audit.receipts)
    dice = ", ".join(f"{count:,} {source}" for source, count in audit.dice.items())
    facts = [
        f"Receipts: {len(audit.receipts)} given, {held} holding. "
        f"Events not covered by one: {audit.uncovered:,}.",
        f"Dice: {dice or 'none'}.",
        *map(_seal, audit.seals),
    ]
    rows = [astuple(record) for record in audit.players]
    used = [place for place in range(1, len(_COLUMNS) + 1) if any(row[place] for row in rows)]
    facts += [
        f"{record.player} withdrew, and datasets leave their rolls out."
        for record in audit.players
        if record.withdrawn
    ]
    if audit.ok and not used:
        facts.append("No voids, amendments, redactions, seals or abandoned throws.")
    _bullets("On record", facts)
    if used:
        terminal.say()
        table(
            ("Player", *(f">{_COLUMNS[place - 1]}" for place in used)),
            [(row[0] or "(nobody's)", *(str(row[place]) for place in used)) for row in rows],
        )
