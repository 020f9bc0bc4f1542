import os

import pytest

from tests.blocks.support import write_blocks


@pytest.fixture(autouse=True)
def blocks(root):
    write_blocks(root)


@pytest.fixture(scope="session")
def server():
    import neo4j

    password = os.environ.get("NEO4J_PASSWORD")
    auth = password and (os.environ.get("NEO4J_USERNAME", "neo4j"), password)
    with (
        neo4j.GraphDatabase.driver(os.environ["NEO4J_URI"], auth=auth) as driver,
        driver.session(database=os.environ.get("NEO4J_DATABASE") or None) as session,
    ):
        found = session.run("MATCH (n) RETURN count(n)").single()[0]
        if found or list(session.run("SHOW INDEXES WHERE type <> 'LOOKUP'")):
            pytest.exit("The database at NEO4J_URI is not empty, and these tests would wipe it.", 2)
        yield session


@pytest.fixture
def cypher(server):
    yield lambda query, **parameters: server.run(query, parameters).values()
    server.run("MATCH (n) DETACH DELETE n").consume()
    for (name,) in server.run(
        "SHOW INDEXES YIELD name, type WHERE type <> 'LOOKUP' RETURN name"
    ).values():
        server.run("DROP INDEX $name", name=name).consume()
