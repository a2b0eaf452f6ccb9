"""The wording of the campaign's own events."""

from collections.abc import Iterator
from functools import partial
from itertools import count

from rollbook.domain.record import events as ev
from rollbook.domain.record.commitments import Reader, shown
from rollbook.domain.rules import lookup
from rollbook.domain.state.campaign import Campaign
from rollbook.domain.story.beats import Beat
from rollbook.domain.text import counted

_DICE_MODES: dict[ev.DiceMode, str] = {
    "physical": "Dice are now physical: every face is read off the table.",
    "random": "Dice are now random: the program rolls any that are not given.",
    "sealed": "Dice are now sealed: each throw takes the next link of the seal.",
    "called": "Dice are now called: after each decision, another player calls out digits.",
}


def unworded(event: ev.Event) -> Exception:
    return NotImplementedError(f"{type(event).__name__} has no place in the story.")


def campaign_beats(campaign: Campaign, read: Reader, event: ev.Event) -> Iterator[Beat]:
    """`campaign` is as it stands after the event."""
    yield _beat(campaign, read, event)
    if isinstance(event, ev.TableDefined) and event.role == "agenda":
        for number, goal in enumerate(event.rows, 1):
            yield Beat("note", f"Goal {number}:", shown(read, goal))


def _beat(campaign: Campaign, read: Reader, event: ev.Event) -> Beat:
    text, name = partial(shown, read), partial(campaign.name_of, read=read)
    match event:
        case ev.CampaignStarted():
            return Beat("campaign", words=text(event.title))
        case ev.CampaignRetitled():
            return Beat("procedure", "The campaign is now called", text(event.title))
        case ev.TaskGoalChanged():
            task = text(campaign.tasks[event.task - 1].name)
            return Beat("note", "A new goal for the task", task, tail=f"(goal {event.goal})")
        case ev.SessionStarted():
            says = f"Session {event.session}{':' * bool(event.title)}"
            return Beat("session", says, text(event.title), date=event.date)
        case ev.SessionEnded():
            return Beat("ledger", f"Session {event.session} ends.")
        case ev.PlayerJoined():
            return Beat("note", "joins the table.", who=name(event.player))
        case ev.PlayerRenamed():
            was = text(campaign.player(event.player).names[-2])
            return Beat("note", "is now called", name(event.player) + ".", was)
        case ev.CharacterTaken():
            return Beat("note", "plays", text(event.name) + ".", name(event.player))
        case ev.TraitNoted():
            character = text(campaign.player(event.player).character)
            return Beat("note", "has a trait:", text(event.text), character or name(event.player))
        case ev.HouseRulesSet():
            return Beat("procedure", f"House rules: {event.rules}.")
        case ev.GameLoaded():
            says = "A new edition of the game:" if event.revision else "The game:"
            return Beat("note", says, text(event.title))
        case ev.TableDefined():
            labels = lookup.PROMPTS if len(event.rows) == lookup.D66_ROWS else count(1)
            rows = " ".join(
                f"({n}) {text(row)}" for row, n in zip(event.rows, labels, strict=False)
            )
            return Beat("ledger", f"{text(event.name)}:", rows)
        case ev.TaskDeclared():
            return Beat("note", "A task:", text(event.name), tail=f"(goal {event.goal})")
        case ev.DiceModeSet():
            return Beat("procedure", _DICE_MODES[event.mode])
        case ev.SealCommitted():
            keeper = name(event.keeper) if event.keeper else "The keeper"
            throws = counted(event.length, "throw")
            return Beat(
                "procedure", f"commits to seal {event.seal}, good for {throws}.", who=keeper
            )
        case ev.NonceSupplied():
            return Beat("procedure", f"gives the nonce {event.nonce}.", who=name(event.player))
        case ev.SheetOpened():
            return Beat("procedure", "Rolls transcribed from the sheet", text(event.name) + ".")
        case ev.WordsRedacted():
            return Beat("ledger", f"Words at position {event.position} are redacted.")
        case ev.PlayerForgotten():
            return Beat("note", f"Player {event.player} withdraws, and is forgotten.")
    raise unworded(event)
