import pytest

from tests.blame.support import started
from tests.impact.triage.support import with_chain


@pytest.fixture
def team(project):
    return started(project)


@pytest.fixture
def shop(team):
    return with_chain(team)
