"""Words each event of a scene, once, for every way in which the story is shown."""

from collections.abc import Iterator

from msgspec.structs import replace

from rollbook.domain.record import events as ev
from rollbook.domain.record.commitments import Reader, Words, shown
from rollbook.domain.record.entry import Entry
from rollbook.domain.rules import aurora, lookup, oracle, push
from rollbook.domain.state.play import State
from rollbook.domain.state.roll import RollState
from rollbook.domain.state.scene import Line, Scene, Throw
from rollbook.domain.story import wording
from rollbook.domain.story.beats import Beat, RollView, ShownDie
from rollbook.domain.story.campaign_teller import campaign_beats, unworded


class Teller:
    """Applies entries to a state, and says what each one added to the story."""

    def __init__(self, state: State, read: Reader) -> None:
        self._state = state
        self._campaign = state.campaign
        self._read = read

    def tell(self, position: int, entry: Entry) -> list[Beat]:
        event, state = entry.data, self._state
        throw, before = state.latest.throw, None
        if isinstance(event, ev.RollAmended | ev.RollReassigned):
            before = self._view(self._scene(entry).roll(event.roll))
        state.evolve(entry)
        scene = None if isinstance(event, ev.CampaignEvent) else self._scene(entry)
        if scene is None:
            beats = list(campaign_beats(self._campaign, self._read, event))
        elif isinstance(event, ev.Correction):
            beats = list(self._correction(scene, event, before))
        elif throw:
            beats = list(self._throw_beats(scene, event, throw))
        else:
            beats = list(self._scene_beats(scene, event))
        session, number = self._campaign.sessions, scene.number if scene else None
        return [
            replace(beat, position=position, time=entry.time, session=session, scene=number)
            for beat in beats
        ]

    def _scene(self, entry: Entry) -> Scene:
        scene = self._state.scene_of(entry.stream)
        assert scene
        return scene

    def _text(self, words: Words | None) -> str:
        return shown(self._read, words)

    def _name(self, player: int) -> str:
        return self._campaign.name_of(player, self._read)

    def _view(self, roll: RollState) -> RollView:
        return wording.view_of(roll, self._name(roll.player))

    def _scene_beats(self, scene: Scene, event: ev.Event) -> Iterator[Beat]:
        match event:
            case ev.SceneStarted():
                says = f"Scene {scene.number}{':' * bool(event.title)}"
                yield Beat("scene", says, self._text(event.title))
            case ev.SceneEnded():
                yield Beat("ledger", f"Scene {scene.number} ends.")
            case ev.Spoke():
                character = self._campaign.player(event.player).character
                who = self._text(character) if event.in_character else self._name(event.player)
                yield Beat("speech", ":", self._text(event.text), who, line=scene.version)
            case ev.RollBegun():
                roll = scene.roll(event.roll)
                yield self._intent(scene, roll, event)
                if scene.throw is None:
                    yield self._landed(roll)
            case ev.PushChosen() | ev.DieBought() | ev.ResultAccepted():
                yield from self._choice(scene, scene.roll(event.roll))
            case _ if scene.version not in scene.lines:
                raise unworded(event)
            case _ if scene.throw is None:
                yield self._line(scene, scene.lines[scene.version])

    def _intent(self, scene: Scene, roll: RollState, event: ev.RollBegun) -> Beat:
        words, terms = self._text(roll.text), []
        if isinstance(event, ev.TestDeclared):
            says, terms = "tests", self._terms(scene, event)
        elif roll.kind == "action":
            says = "rolls"
        else:
            says = "asks the Oracle" if roll.likely else "asks the Quick Oracle"
            words = oracle.IS_IT_DONE if roll.is_it_done else words
            terms += [f"likely {roll.likely}"] * bool(roll.likely)
            terms += [f"following {scene.number}.{roll.follows}"] * bool(roll.follows)
        who = self._name(roll.player)
        if character := self._text(self._campaign.player(roll.player).character):
            who = f"{who} ({character})"
        tail = f"({'; '.join(terms)})" if terms else ""
        return Beat(
            "intent", says + ":" * bool(words), words, who, tail, self._view(roll), roll=roll.id
        )

    def _terms(self, scene: Scene, event: ev.TestDeclared) -> list[str]:
        def term(name: str, half_dice: int, *, signed: bool = True) -> str:
            return f"{name} {aurora.pool_label(half_dice, signed=signed)}".lstrip()

        pool = event.pool
        parts = [term(self._text(part.name), part.half_dice, signed=False) for part in pool.base]
        if pool.difficulty:
            parts.append(term(pool.difficulty, 2 * aurora.DIFFICULTY_DICE[pool.difficulty]))
        parts += [term(self._text(mod.name), mod.half_dice) for mod in pool.modifiers]
        if pool.extra_actions:
            parts.append(term(f"{pool.extra_actions + 1} actions", -2 * pool.extra_actions))
        if pool.fuel:
            parts.append(term("fuel", -pool.fuel))
        size = aurora.pool_label(pool.half_dice)
        terms = [size if parts == [size] else f"{size} from {', '.join(parts)}"]
        if event.rules.target != aurora.HouseRules().target:
            terms.append(f"target {event.rules.target}")
        if event.task:
            terms.append(f"toward {self._text(self._campaign.tasks[event.task - 1].name)}")
        if event.against:
            terms.append(f"against {scene.number}.{event.against}")
        return terms

    def _choice(self, scene: Scene, roll: RollState) -> Iterator[Beat]:
        made = roll.decisions[-1]
        says = {
            "push": f"pushes at {made.total}.",
            "buy": f"buys a die at {made.total}.",
            "accept": f"{'moves on' if made.implied else 'stops'} at {made.total}.",
        }[made.choice]
        cost = wording.setback_name(made.bought + (made.choice == "buy"))
        tail = cost and f"Setback {'so far' if roll.open else 'owed'}: {cost}."
        view = self._view(roll)
        yield Beat("choice", says, who=view.who, tail=tail, view=view, roll=roll.id)
        if not roll.open:
            yield from self._settled(scene, roll)

    def _settled(self, scene: Scene, roll: RollState) -> Iterator[Beat]:
        """What a test that was closed or corrected now means for its task and its contests."""
        if roll.task:
            yield self._task_standing(roll.task, None if roll.void else roll.id)
        contests = [(roll.against, roll.number)] if roll.against else []
        contests += [(roll.number, other) for other in scene.opposers.get(roll.number, ())]
        for first, second in contests:
            initiator, opponent = scene.roll(first), scene.roll(second)
            rival = initiator if second == roll.number else opponent
            if not (rival.open or rival.void):
                yield self._contest(scene, initiator, opponent)

    def _task_standing(self, number: int, roll: str | None) -> Beat:
        task, done = self._campaign.tasks[number - 1], self._state.head.progress.get(number, 0)
        complete = ", and is complete" * (done >= task.goal)
        says = f"The task {self._text(task.name)} stands at {done} of {task.goal}{complete}."
        return Beat("consequence", says, roll=roll)

    def _contest(self, scene: Scene, initiator: RollState, opponent: RollState) -> Beat:
        sides, contest = f"{initiator.id} against {opponent.id}", scene.contest(opponent)
        if contest is None:
            return Beat("correction", f"{sides} no longer stands.", contest=sides)
        winner, mos = contest
        result = "both fail, and nothing changes"
        if winner:
            result = f"{self._name(winner.player)} wins with MoS {mos}"
        return Beat("consequence", f"{sides}: {result}.", roll=opponent.id, contest=sides)

    def _landed(self, roll: RollState) -> Beat:
        return Beat("throw", view=self._view(roll), roll=roll.id)

    def _throw_beats(self, scene: Scene, event: ev.Event, throw: Throw) -> Iterator[Beat]:
        roll = scene.roll(throw.roll) if throw.roll else None
        if isinstance(event, ev.LinkRevealed):
            for call in event.calls:
                who = self._name(call.player)
                yield Beat(
                    "choice", f"calls {call.digits}.", who=who, roll=roll.id if roll else None
                )
            yield Beat("ledger", f"Throw {event.throw} of the seal reveals link {event.link}.")
        elif isinstance(event, ev.ThrowAbandoned):
            if roll and not throw.line:
                says = f"The throw is abandoned, which voids roll {roll.id}."
                yield Beat("correction", says, view=self._view(roll), roll=roll.id)
            else:
                text = self._text(scene.lines[throw.line or 0].text)
                yield Beat("correction", "A throw on a table is abandoned.", text, line=throw.line)
        elif scene.throw is None and throw.line:
            yield self._line(scene, scene.lines[throw.line])
        elif scene.throw is None and roll:
            yield self._landed(roll)

    def _row(self, table: ev.TableDefined | None, label: int) -> str:
        index = lookup.index(label)
        return self._text(table.rows[index]) if table else push.COMPLICATIONS[index]

    def _line(self, scene: Scene, line: Line) -> Beat:
        campaign, text = self._campaign, self._text(line.text)
        roll = scene.roll(line.roll) if line.roll else None
        dice = tuple(ShownDie(f, 6, s) for f, s in zip(line.faces, line.sources, strict=True))
        beat = Beat(
            "consequence", words=text, dice=dice, roll=roll.id if roll else None, line=line.version
        )
        if line.kind == "complication" and dice:
            row = self._row(campaign.table_for("complications"), line.faces[0])
            beat = replace(beat, kind="table", table="Complications", words=row)
            return replace(beat, says="Complication:", tail=text and f"- {text}")
        if line.kind == "table":
            table = campaign.tables[line.number - 1]
            name, row = self._text(table.name), self._row(table, lookup.label(line.faces))
            return replace(beat, kind="table", table=name, says=f"{name}:", words=row)
        if line.kind == "matrix":
            fresh = self._state.head.crossed_out[line.number] == (scene.number, line.version)
            row = self._row(campaign.table_for("matrix"), line.number)
            says = f"Matrix {line.number}{'' if dice else ', picked'}:"
            tail = "" if fresh else "(already crossed out: roll again)"
            return replace(beat, kind="table", table="Matrix", says=says, words=row, tail=tail)
        if line.kind == "goal":
            agenda = campaign.table_for("agenda")
            assert agenda
            goal = self._text(agenda.rows[line.number - 1])
            return replace(beat, says=f"Goal {line.number} achieved:", words=goal)
        if roll is None:
            return replace(beat, kind="narration")
        if line.kind == "spend":
            return replace(beat, who=self._name(roll.player), says=f"spends {line.number} MoS:")
        if line.kind == "task":
            standing = self._task_standing(line.number, roll.id).says
            return replace(beat, says=f"Roll {roll.id} goes toward a task. {standing}")
        if line.kind == "stakes":
            return replace(beat, kind="choice", says="At stake:")
        if line.kind == "setback":
            return replace(beat, says=f"Setback ({wording.setback_name(roll.bought)}):")
        return replace(beat, says="Complication:")

    def _correction(self, scene: Scene, event: ev.Event, before: RollView | None) -> Iterator[Beat]:
        if isinstance(event, ev.LineStruck):
            line = scene.lines[event.line]
            what = {"spend": f"spend of {line.number} MoS", "table": "table roll"}.get(
                line.kind, line.kind
            )
            if line.kind in ("task", "matrix", "goal"):
                what = f"{line.kind} {line.number}"
            says = f"Struck from scene {scene.number} ({what}){':' * bool(line.text)}"
            yield Beat("correction", says, self._text(line.text), line=event.line)
            if line.kind == "task":
                yield self._task_standing(line.number, None)
            return
        if not isinstance(event, ev.RollVoided | ev.RollAmended | ev.RollReassigned):
            raise unworded(event)
        roll = scene.roll(event.roll)
        view = self._view(roll)
        reason = "" if isinstance(event, ev.RollReassigned) else self._text(event.reason)
        if before is None:
            says = f"Roll {roll.id} ({view.who}) is void"
        elif isinstance(event, ev.RollReassigned):
            says = f"Roll {roll.id} was {view.who}'s, not {before.who}'s"
        else:
            was, now = wording.result_line(before), wording.result_line(view)
            says = f"Roll {roll.id} is amended from {was}, to {now}"
        says += ". Reason:" if reason else "."
        yield Beat("correction", says, reason, view=view, roll=roll.id)
        yield from self._settled(scene, roll)
