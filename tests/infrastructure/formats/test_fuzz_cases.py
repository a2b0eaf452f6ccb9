"""Small inputs at the edges of each parser, through the fuzzer's own targets."""

import pytest

from rollbook import Refused
from tests.support import FIXTURES
from tools import fuzz


@pytest.mark.parametrize("case", sorted((FIXTURES / "fuzz").iterdir()), ids=lambda path: path.name)
def test_it_is_refused_and_does_not_crash(case):
    with pytest.raises(Refused):
        fuzz.READERS[case.name.split("-")[0]](case.read_bytes())
