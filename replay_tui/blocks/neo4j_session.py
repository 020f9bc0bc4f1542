"""Connecting to Neo4j."""

import logging
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from replay_tui.core.base.errors import InputError, ReplayError, how_to_install
from replay_tui.core.base.text import one_line

if TYPE_CHECKING:
    from neo4j import Session


@contextmanager
def connected(uri: str) -> Iterator["Session"]:
    """Open a session on `NEO4J_DATABASE` or the default, and turn the driver's errors into ours."""
    try:
        import neo4j
    except ImportError:
        raise ReplayError(f"Neo4j needs its driver. {how_to_install('neo4j')}") from None
    # The driver logs what it then raises, and we report that ourselves.
    logging.getLogger("neo4j").addHandler(logging.NullHandler())
    password = os.environ.get("NEO4J_PASSWORD")
    auth = None if password is None else (os.environ.get("NEO4J_USERNAME", "neo4j"), password)
    server = re.sub(r"//.*@", "//", uri)
    try:
        driver = neo4j.GraphDatabase.driver(uri, auth=auth, connection_timeout=15)
    except (neo4j.exceptions.ConfigurationError, ValueError):
        raise InputError(
            f"{server!r} is not like bolt://host:7687. The user and password come "
            f"from NEO4J_USERNAME and NEO4J_PASSWORD."
        ) from None
    try:
        with driver, driver.session(database=os.environ.get("NEO4J_DATABASE") or None) as session:
            yield session
    except neo4j.exceptions.AuthError as error:
        raise ReplayError(f"{server} refused NEO4J_USERNAME and NEO4J_PASSWORD.") from error
    except neo4j.exceptions.Neo4jError as error:
        raise ReplayError(
            f"{server} answered: {one_line(error.message or str(error), 400)}"
        ) from error
    except (neo4j.exceptions.DriverError, OSError) as error:
        raise ReplayError(
            f"There is no connection to {server}, or it was lost ({one_line(str(error), 150)}). "
            "Running the same command again completes the job."
        ) from error


def database_of(session: "Session") -> str | None:
    """Ask the server which database the session is on, since its default can have any name."""
    return session.run("RETURN 1").consume().database
