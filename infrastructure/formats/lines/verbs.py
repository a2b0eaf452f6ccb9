"""Every verb: how it is written, what it is for, and the move that it makes."""

import re
from collections.abc import Callable
from functools import partial
from typing import NamedTuple, get_args

from rollbook.domain.errors import Refused
from rollbook.domain.moves import corrections, game, rolls, sealing, structure
from rollbook.domain.moves.turn import Move
from rollbook.domain.record import seal
from rollbook.domain.record.events import DiceMode
from rollbook.domain.rules.oracle import Answer
from rollbook.infrastructure.formats.lines import values
from rollbook.infrastructure.formats.lines.arguments import Arguments, unquoted

Reading = Callable[[Arguments], Move]
A_NAME = "a player's name"


class Verb(NamedTuple):
    name: str
    form: str
    summary: str
    example: str
    read: Reading

    @property
    def usage(self) -> str:
        return f"/{self.name} {self.form}".rstrip()

    @property
    def options(self) -> list[str]:
        return re.findall(r"--([a-z]+)", self.form)


VERBS: dict[str, Verb] = {}
PROMPT_VERBS = {
    "help": "List the lines, or explain one: /help test",
    "status": "Show the scene, players, goals, tasks and open rolls.",
    "receipt": "Print a receipt.",
    "odds": "Switch the chances on or off.",
    "quit": "Leave. Everything is already saved.",
}
"""What only the prompt understands. None of it is recorded."""


def verb(name: str, form: str, summary: str, example: str = "") -> Callable[[Reading], Reading]:
    def register(read: Reading) -> Reading:
        VERBS[name] = Verb(name, form, summary, example, read)
        return read

    return register


def prose(text: str) -> Move:
    found = re.fullmatch(r'("[^"]*"|[^:]{1,200}?) ?: ?(.+)', text, re.DOTALL)
    speaker, speech = (unquoted(found[1]), found[2]) if found else ("", "")
    return partial(structure.say, text=text, speaker=speaker, speech=speech)


@verb(
    "session", "[TITLE] [--date YYYY-MM-DD]", "Start a session.", "The Crossing --date 2026-03-01"
)
def _session(line: Arguments) -> Move:
    return partial(structure.start_session, title=line.text(), date=line.option("date") or None)


@verb("title", "TITLE", "Give the campaign another title.", "The Night Ferry")
def _title(line: Arguments) -> Move:
    return partial(structure.retitle, title=line.text("a title"))


@verb("scene", "[TITLE]", "Start a scene.", "The landing stage")
def _scene(line: Arguments) -> Move:
    return partial(structure.start_scene, title=line.text())


@verb("end", "", "End the session, and print a receipt.")
def _end(line: Arguments) -> Move:
    return structure.end_session


@verb("player", "NAME [as CHARACTER]", "Add a player, or change their character.", "Ana as Kestrel")
def _player(line: Arguments) -> Move:
    name = line.word("a name")
    character = line.text("a character") if line.skip("as") else ""
    return partial(structure.join, name=name, character=character)


@verb("rename", "NAME NEW-NAME", "Rename a player. Their record stays whole.", "Bo Robin")
def _rename(line: Arguments) -> Move:
    return partial(structure.rename, name=line.word(A_NAME), new_name=line.word("the new name"))


@verb("trait", "NAME TEXT", "Note a trait of a player's character.", "Ana never forgets a lock")
def _trait(line: Arguments) -> Move:
    return partial(structure.note_trait, name=line.word(A_NAME), text=line.text("the trait"))


@verb("say", "TEXT", "Narrate or speak, even what looks like a verb.", "The wind picks up.")
def _say(line: Arguments) -> Move:
    return prose(line.text("something to say"))


@verb("roll", "NAME [TEXT] [= FACE]", "Roll a Push action.", "Ana leap the chasm = 3")
def _roll(line: Arguments) -> Move:
    return partial(rolls.attempt, faces=line.faces(), name=line.word(A_NAME), text=line.text())


def _likely(line: Arguments) -> Answer:
    answer = line.any_word().lower().rstrip(",:") if line.skip("likely") else ""
    if answer not in get_args(Answer):
        raise line.misuse("The likely answer is declared first, as 'likely yes' or 'likely no'.")
    return "yes" if answer == "yes" else "no"


def _question(line: Arguments, *, quick: bool = False, is_it_done: bool = False) -> Move:
    return partial(
        rolls.ask,
        faces=line.faces(),
        name=line.word(A_NAME),
        likely=None if quick else _likely(line),
        text="" if is_it_done else line.text(),
        follows="follows" in line.options,
        is_it_done=is_it_done,
    )


verb(
    "ask",
    "NAME likely yes|no QUESTION [--follows] [= FACE]",
    "Ask the Oracle.",
    "Ana likely yes Are there guards = 3",
)(_question)
verb("done", "NAME likely yes|no [--follows] [= FACE]", "Ask 'Is it done?'", "Ana likely no = 5")(
    partial(_question, is_it_done=True)
)
verb(
    "quick", "NAME QUESTION [--follows] [= FACE]", "Ask the Quick Oracle.", "Ana Is it raining = 4"
)(partial(_question, quick=True))


@verb("push", "[NAME] [--roll ID] [= FACE]", "Push an open roll: add another die.", "Ana = 2")
def _push(line: Arguments) -> Move:
    return partial(rolls.push, faces=line.faces(), target=line.target(line.any_word()))


@verb("accept", "[NAME] [--roll ID]", "Take an open roll as it stands.", "Ana")
def _accept(line: Arguments) -> Move:
    return partial(rolls.accept, target=line.target(line.any_word()))


@verb("stakes", "TEXT [--roll ID]", "Agree what is at risk, before deciding.", "The rope snaps")
def _stakes(line: Arguments) -> Move:
    return partial(rolls.agree_stakes, target=line.target(), text=line.text("the stakes"))


@verb(
    "complication",
    "[TEXT] [--roll ID] [= FACE]",
    "Add a complication: words, the table, or both.",
    "The lamp goes out = 4",
)
def _complication(line: Arguments) -> Move:
    faces = line.faces(bare_is_text=True)
    return partial(rolls.complicate, faces=faces, target=line.target(), text=line.text())


@verb(
    "test",
    "NAME POOL [TEXT] [--difficulty NAME] [--mod=NAME:DICE] [--actions N] [--fuel DICE] "
    "[--task NAME] [--against ID] [= FACES]",
    "Throw an Aurora pool.",
    "Ana 5d slice the console --mod=-0.5d = 6 5 3 2 2",
)
def _test(line: Arguments) -> Move:
    against = line.option("against")
    return partial(
        rolls.test,
        faces=line.faces(),
        name=line.word(A_NAME),
        hand=values.hand(line.word("a pool"), line.options),
        text=_intent(line),
        task=line.option("task"),
        against=values.roll_id(against) if against else None,
    )


def _intent(line: Arguments) -> str:
    """A term that strayed from the pool must not pass for text: the wrong dice would fall."""
    for word in line.remaining():
        if values.is_signed_amount(word) or (word in "+-" and word == line.remaining()[0]):
            raise Refused(
                f"'{word}' looks like part of the pool. Write a sum with no spaces, like 5d+1d, "
                "and a modifier like --mod=-1d. If it is text, put the text in quotes."
            )
    return line.text()


@verb("buy", "[NAME] [--roll ID] [= FACE]", "Buy one die for an open test.", "Ana = 4")
def _buy(line: Arguments) -> Move:
    return partial(rolls.buy, faces=line.faces(), target=line.target(line.any_word()))


@verb("setback", "TEXT [--roll ID]", "Say what the bought dice cost.", "Her shoulder gives out")
def _setback(line: Arguments) -> Move:
    return partial(rolls.pay_setback, target=line.target(), text=line.text("the setback"))


@verb("spend", "NAME POINTS TEXT [--roll ID]", "Spend a test's MoS.", "Ana 1 leave no trace")
def _spend(line: Arguments) -> Move:
    return partial(
        rolls.spend,
        target=line.target(line.word(A_NAME)),
        points=values.whole(line.word("the points"), "The points spent"),
        text=line.text("what the points buy"),
    )


@verb("task", "NAME --goal N", "Declare an extended task, or change its goal.", "vault --goal 6")
def _task(line: Arguments) -> Move:
    if not line.option("goal"):
        raise line.misuse("A task needs a goal.")
    goal = values.whole(line.option("goal"), "The goal")
    return partial(rolls.declare_task, name=line.text("a name"), goal=goal)


@verb("toward", "TASK [--roll ID]", "Put a test's MoS toward a task, after the throw.", "vault")
def _toward(line: Arguments) -> Move:
    return partial(rolls.put_toward_task, target=line.target(), name=line.text("a task"))


@verb("rules", "KEY=VALUE...", "Change Aurora's house rules from here on.", "target=18")
def _rules(line: Arguments) -> Move:
    return partial(rolls.set_house_rules, changes=values.house_rules(line.text("a rule")))


@verb("game", "FILE", "Load a game's tables into the record.", "night-ferry")
def _game(line: Arguments) -> Move:
    from rollbook.infrastructure.formats.gamefile import load_game

    return partial(game.load, game=load_game(line.text("a file"), line.folder))


@verb("matrix", "[--pick PROMPT] [= FACES]", "Roll or pick a prompt, and cross it out.", "= 3 5")
def _matrix(line: Arguments) -> Move:
    faces = line.faces()
    if not line.option("pick"):
        return partial(game.roll_matrix, faces=faces)
    if faces:
        raise line.misuse("A prompt is picked or rolled, not both.")
    return partial(game.pick_prompt, prompt=values.whole(line.option("pick"), "The prompt"))


@verb("table", "NAME [= FACES]", "Roll on one of the game's tables.", "weather = 2")
def _table(line: Arguments) -> Move:
    return partial(game.roll_table, faces=line.faces(), name=line.text("a table's name"))


@verb("goal", "N", "Mark a goal of the Agenda as achieved.", "2")
def _goal(line: Arguments) -> Move:
    return partial(game.achieve_goal, goal=values.whole(line.word("a number"), "The goal"))


@verb("void", "ID REASON", "Void a roll.", "1.2 the die was cocked")
def _void(line: Arguments) -> Move:
    roll_id = values.roll_id(line.word("an id"))
    return partial(corrections.void, roll_id=roll_id, reason=line.text("a reason"))


@verb("amend", "ID REASON = FACES", "Correct the faces of physical dice.", "1.2 misread = 5")
def _amend(line: Arguments) -> Move:
    faces = line.faces()
    if faces is None:
        raise line.misuse("An amendment gives every face of the roll.")
    roll_id = values.roll_id(line.word("an id"))
    return partial(corrections.amend, roll_id=roll_id, reason=line.text("a reason"), faces=faces)


@verb("reassign", "ID NAME", "Give a roll to the player who made it.", "1.2 Bo")
def _reassign(line: Arguments) -> Move:
    roll_id = values.roll_id(line.word("an id"))
    return partial(corrections.reassign, roll_id=roll_id, name=line.word(A_NAME))


@verb("undo", "[--roll ID]", "Void the latest roll, or strike the latest line.")
def _undo(line: Arguments) -> Move:
    roll_id = line.target().id
    return partial(corrections.undo_on, roll_id=roll_id) if roll_id else corrections.undo


@verb("dice", "physical|random|sealed|called [KEEPER]", "Choose where dice come from.", "physical")
def _dice(line: Arguments) -> Move:
    mode = values.one_of(line.word("a kind of dice"), get_args(DiceMode), "a kind of dice")
    return partial(sealing.set_dice, mode=mode, keeper=line.any_word())


@verb("seal", "[KEEPER] [--throws N]", "Commit to a new chain of sealed dice.", "Ana")
def _seal(line: Arguments) -> Move:
    length = values.whole(line.option("throws") or str(seal.DEFAULT_LENGTH), "The throws")
    return partial(sealing.commit_seal, keeper=line.any_word(), length=length)


@verb("nonce", "NAME DIGITS", "Enter another player's nonce for the seal.", "Bo 48211907")
def _nonce(line: Arguments) -> Move:
    name = line.word(A_NAME)
    return partial(sealing.supply_nonce, name=name, nonce=line.text("the digits").replace(" ", ""))


@verb("call", "NAME DIGITS [NAME DIGITS]...", "Enter the digits called for a throw.", "Bo 7315")
def _call(line: Arguments) -> Move:
    calls = [(line.word(A_NAME), line.word("the digits"))]
    while name := line.any_word():
        calls.append((name, line.word("the digits")))
    return partial(sealing.call, calls=calls)


@verb("abandon", "", "Give up a throw that is waiting for its call.")
def _abandon(line: Arguments) -> Move:
    return sealing.abandon
