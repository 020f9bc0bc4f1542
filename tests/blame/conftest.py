import pytest

from tests.blame.support import started


@pytest.fixture
def team(project):
    return started(project)
