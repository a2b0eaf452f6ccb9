"""Finding words, and recapping a session. Only the scenes that matter are opened."""

from rollbook.domain.projections.found import GAME_EVENTS, Found, Games, SceneItems
from rollbook.domain.projections.recap import Recap, recap_of
from rollbook.domain.projections.search import Search, Wanted
from rollbook.domain.record.entry import CAMPAIGN, scene_number, scene_stream
from rollbook.domain.state.play import State
from rollbook.infrastructure.storage import landmarks, searching
from rollbook.infrastructure.storage.reading import Reading
from rollbook.infrastructure.storage.store import Store


def _scene(reading: Reading, state: State, games: Games, number: int) -> SceneItems:
    stream = reading.stream(scene_stream(number))
    first_words = (words for _, entry in stream for words in entry.data.commitments())
    reading.lexicon.expect(map(state.campaign.latest, first_words))
    return SceneItems(state, state.campaign.standing(reading.read), games, stream)


def find(store: Store, text: str) -> list[Found]:
    wanted = Wanted(text)
    with store.reading() as reading:
        state, hits = reading.state(), list(searching.words_where(reading, wanted.is_in))
        campaign = reading.stream(CAMPAIGN)
        search = Search(wanted, {words for _, words in hits}, state, campaign)
        streams = {stream for stream, _ in hits}
        sifted = searching.skim(reading, search.kinds_to_sift())
        streams |= {entry.stream for at, entry in sifted if search.may_match(at, entry)}
        found = list(search.in_campaign(state.campaign.standing(reading.read)))
        for number in {*filter(None, map(scene_number, streams)), *search.reworded_scenes()}:
            scene = _scene(reading, state, search.games, number)
            items = (scene.heading(), *scene.play())
            found += [item.found for item in items if any(map(wanted.is_in, item.texts))]
        return sorted(found, key=lambda one: one.position)


def recap(store: Store, session: int | None) -> Recap:
    with store.reading() as reading:
        reading.require_played(session, None, None)
        state = reading.state()
        campaign, games = state.campaign, Games(searching.in_campaign(reading, GAME_EVENTS))
        if session is None:
            latest_first = range(state.head.scenes, 0, -1)
            played = (
                item for n in latest_first for item in _scene(reading, state, games, n).play()
            )
            session = next((item.found.session for item in played), None)
        numbers = landmarks.scenes_of(reading, session) if session else ()
        scenes = [_scene(reading, state, games, number) for number in numbers]
        reading.lexicon.expect(campaign.worded.values())
        reading.lexicon.expect(words for table in campaign.tables for words in table.commitments())
        return recap_of(state, campaign.standing(reading.read), session, scenes)
