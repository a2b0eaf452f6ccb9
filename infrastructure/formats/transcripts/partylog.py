"""The story in Partylog, the group form of Roberto Bisceglie's Lonelog notation."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from itertools import accumulate

from rollbook.domain.record.entry import moment
from rollbook.domain.story.beats import Beat, RollView, ShownDie
from rollbook.domain.text import printable
from rollbook.infrastructure.formats.transcripts import markdown
from rollbook.infrastructure.formats.transcripts.text import provenance
from rollbook.infrastructure.formats.transcripts.transcript import Transcript

_PROSE = ("campaign", "session", "scene", "narration", "speech")
_SYSTEMS = {"action": "Push", "oracle": "Oracle", "quick": "Quick Oracle", "test": "Aurora"}
_LIKELIHOOD = {"yes": "(Likely)", "no": "(Unlikely)", None: ""}
# The notation has no escapes, so its signs give way to characters that only look like them.
_WIDE = str.maketrans("()[>+`~", "\uff08\uff09\uff3b\uff1e\uff0b\uff40\uff5e")
_SIGNS = re.compile(r"`{3,}|~{3,}|\[(?=[#/]|[A-Z]+\])")
_BRACKETED = re.compile(r"\[[^\]]*")


def neutral(text: str) -> str:
    return _without_signs(printable(text))


def _without_signs(text: str) -> str:
    arrows = text.replace("->", "→").replace("=>", "⇒")
    return _SIGNS.sub(lambda sign: sign[0].translate(_WIDE), _BRACKETED.sub(_untagged, arrows))


def _untagged(bracketed: re.Match[str]) -> str:
    """Any bracket that is still open at a colon would start a tag."""
    before, colon, after = bracketed[0].rpartition(":")
    return before.replace("[", "[".translate(_WIDE)) + colon + after


def _name(who: str) -> str:
    return neutral(who).translate(_WIDE)


def _aside(label: str, text: str) -> str:
    """Only brackets that pair up may stay, or they would close the aside early."""
    steps = (1 if bracket == "(" else -1 for bracket in re.findall("[()]", text))
    depths = list(accumulate(steps, initial=0))
    paired, inner = min(depths) == depths[-1] == 0, neutral(text)
    return f"({label}: {inner if paired else inner.translate(_WIDE)})"


def _throw(view: RollView) -> str:
    sizes = Counter(die.sides for die in view.dice)
    notation = "+".join(f"{count}d{sides}" for sides, count in sizes.items()) or "0d6"
    faces = ", ".join(str(die.face) for die in view.dice)
    system = _SYSTEMS[view.kind]
    return f"d({_name(view.who)}): {system} {notation} [{faces}]={view.total} -> {view.verdict}"


def _table(name: str, dice: tuple[ShownDie, ...], result: str) -> str:
    faces = "".join(str(die.face) for die in dice)
    thrown = f" d{'6' * len(dice)}={faces}" if dice else ""
    return f"tbl: {neutral(name)}{thrown} -> {neutral(result)}"


def _notation(beat: Beat, last_throws: dict[str | None, Beat]) -> Iterator[str]:
    view = beat.view
    if beat.kind == "intent" and view:
        sign = "@" if view.kind in ("action", "test") else "?"
        # A question's terms have their own notation. With no dice told, the tail is its answer.
        tail = _LIKELIHOOD[view.likely] if sign == "?" and last_throws else beat.tail
        parts = (f"{sign}({_name(view.who)})", neutral(beat.words), neutral(tail))
        yield " ".join(filter(None, parts))
        if view.follows:
            yield _aside("note", f"This follows on from roll {view.follows}.")
    elif beat.kind == "throw" and view:
        # A roll has one d: line, with all its dice, so that tools count it once.
        if last_throws[beat.roll] is beat:
            yield _throw(view)
    elif beat.kind == "table":
        yield _table(beat.table, beat.dice, beat.words)
        if beat.tail:
            yield f"=> {neutral(beat.tail.removeprefix('- '))}"
    elif beat.kind == "consequence":
        yield f"=> {neutral(beat.sentence)}"
    else:
        yield _aside("retcon" if beat.kind == "correction" else "note", beat.sentence)


def _prose(beat: Beat, transcript: Transcript) -> str:
    # A tag could open on one line and go on in the next, so the lines are taken together.
    lines = _without_signs("\n".join(map(printable, beat.lines))).split("\n")
    words = markdown.broken(map(markdown.escaped, lines))
    if beat.kind == "campaign":
        return f"# {words}"
    if beat.kind == "session":
        date = beat.date or f"{moment(beat.time):%Y-%m-%d}"
        return f"## Session {beat.session}\n*Date: {date}*" + (f"\n\n**{words}**" if words else "")
    if beat.kind == "scene":
        return f"### S{beat.scene}" + (f" *{words}*" if words else "")
    who = f"**{markdown.escaped(neutral(beat.who))}**: " if beat.who else ""
    return markdown.marked(who + words, beat, transcript)


def render(transcript: Transcript) -> Iterator[str]:
    # A JSON string is a YAML one.
    title = json.dumps(printable(transcript.title), ensure_ascii=False)
    yield f"---\ntitle: {title}\nruleset: Push, Aurora\ntools: Rollbook\n---\n"
    last_throws = {beat.roll: beat for beat in transcript.beats if beat.kind == "throw"}
    fenced, roll = False, None
    for beat in transcript.beats:
        if beat.kind in _PROSE:
            yield ("```\n" if fenced else "") + f"\n{_prose(beat, transcript)}\n"
            fenced = False
            continue
        lines = list(_notation(beat, last_throws))
        if lines and beat.roll and beat.roll != roll:
            # The notation has no ids, and without them rolls that interleave cannot be told apart.
            roll, back = beat.roll, "" if beat.kind == "intent" else "back to "
            lines.insert(0, _aside("note", f"{back}roll {roll}"))
        if transcript.depth == "audit":
            lines.append(_aside("note", provenance(beat)))
        if lines:
            yield ("\n```partylog\n" if not fenced else "") + "".join(f"{line}\n" for line in lines)
            fenced = True
    yield ("```\n" if fenced else "") + markdown.closing(transcript)
