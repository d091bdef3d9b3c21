"""Passes filters through asyncpg."""

from asyncpg import Connection

from ._filter import BloomFilter
from ._sql import as_filter

__all__ = ["register_bloomfilter"]

_SCHEMA = """
    SELECT nspname FROM pg_catalog.pg_extension e
    JOIN pg_catalog.pg_namespace n ON n.oid = e.extnamespace WHERE extname = 'bloomfilter'"""


async def register_bloomfilter(connection: Connection) -> None:
    """Makes the connection take and return BloomFilter. It can be a pool's init."""
    schema = await connection.fetchval(_SCHEMA)
    if schema is None:
        raise ValueError('type "bloomfilter" not found: run CREATE EXTENSION bloomfilter')
    await connection.set_type_codec(
        "bloomfilter",
        schema=schema,
        format="binary",
        encoder=lambda value: bytes(as_filter(value)),
        decoder=BloomFilter.from_bytes,
    )
