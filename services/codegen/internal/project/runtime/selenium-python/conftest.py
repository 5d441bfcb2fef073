from collections.abc import Iterator

import pytest

from driver import App


@pytest.fixture
def app() -> Iterator[App]:
    with App() as started:
        yield started
