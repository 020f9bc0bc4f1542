import pytest

from tests.blame.support import CART, Team


@pytest.fixture
def team(project):
    """A person has committed `cart.py`."""
    team = Team(project)
    team.write("cart.py", CART)
    team.commit("Start")
    return team
