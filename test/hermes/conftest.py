import itertools

import pytest
from support.hermes import Hermes, Home
from support.model import ScriptedModel


@pytest.fixture
def model():
    model = ScriptedModel()
    yield model
    model.close()


@pytest.fixture
def make_home(tmp_path, model):
    numbers = itertools.count()
    return lambda **options: Home(tmp_path / str(next(numbers)), model.url, **options)


@pytest.fixture
def start(make_home):
    """Starts Hermes in `home`, or in a new home made with `options`."""
    started = []

    def start(home=None, *, env=None, **options):
        started.append(Hermes(home or make_home(**options), env))
        return started[-1]

    yield start
    for hermes in started:
        hermes.close()


@pytest.fixture
def hermes(start):
    return start()
