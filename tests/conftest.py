import shutil

import pytest
from hypothesis import HealthCheck, settings

from tests.cluster import Cluster
from tests.support import lacking

pytest.register_assert_rewrite("tests.forgery", "tests.second_verifier")

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def empty_room(tmp_path, monkeypatch):
    """Each test runs in a folder of its own, and never sees a real book or seal."""
    (tmp_path / "room").mkdir()
    monkeypatch.chdir(tmp_path / "room")
    monkeypatch.setenv("ROLLBOOK_SEALS", str(tmp_path / "seals"))
    for name in ("ROLLBOOK_BOOK", "ROLLBOOK_LOCK_TIMEOUT", "ROLLBOOK_DATASET_KEY", "NO_COLOR"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture(scope="session")
def cluster():
    running = Cluster()
    yield running
    running.remove()


@pytest.fixture
def postgres(cluster, monkeypatch):
    url = cluster.new_database()
    monkeypatch.setenv("ROLLBOOK_BOOK", url)
    return url


@pytest.fixture(params=["sqlite", "postgres"])
def engine(request):
    """Runs a test once on each engine, with the book where commands will find it."""
    if request.param == "postgres":
        request.getfixturevalue("postgres")
    return request.param


@pytest.fixture(scope="module")
def browser():
    """In it table.test is this machine under a name that, like a LAN's address, is not secure."""
    from playwright.sync_api import sync_playwright

    flags = [
        *("--disable-background-networking", "--disable-component-update", "--disable-quic"),
        *("--no-proxy-server", "--host-resolver-rules=MAP table.test 127.0.0.1"),
    ]
    with sync_playwright() as playwright:
        path = shutil.which("chromium") or lacking("Chromium")
        yield playwright.chromium.launch(executable_path=path, args=flags)
