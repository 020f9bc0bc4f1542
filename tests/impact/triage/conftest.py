import pytest

from tests.impact.triage.support import started, with_chain


@pytest.fixture
def team(project):
    return started(project)


@pytest.fixture
def shop(team):
    return with_chain(team)
