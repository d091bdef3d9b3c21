"""The PG variables must name a server with bloomfilter and test/clients/setup.sql."""

from collections.abc import Iterator

import psycopg
import pytest
from support import Server


@pytest.fixture(scope="session")
def server() -> Iterator[Server]:
    with psycopg.connect(autocommit=True) as connection:
        yield Server(connection)
