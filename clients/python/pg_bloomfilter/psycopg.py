"""Passes filters through psycopg 3, in text and in binary."""

from typing import Any

from psycopg import AsyncConnection, Connection, ProgrammingError
from psycopg.abc import AdaptContext, Buffer
from psycopg.adapt import Dumper, Loader
from psycopg.pq import Format
from psycopg.types import TypeInfo

from ._filter import BloomFilter

__all__ = ["register_bloomfilter", "register_bloomfilter_async"]


class _TextDumper(Dumper):
    def dump(self, obj: BloomFilter) -> bytes:
        return obj.to_text().encode()


class _BinaryDumper(Dumper):
    format = Format.BINARY

    def dump(self, obj: BloomFilter) -> bytes:
        return bytes(obj)


class _TextLoader(Loader):
    def load(self, data: Buffer) -> BloomFilter:
        return BloomFilter.from_text(str(data, "ascii"))


class _BinaryLoader(Loader):
    format = Format.BINARY

    def load(self, data: Buffer) -> BloomFilter:
        return BloomFilter.from_bytes(data)


def _register(context: AdaptContext, info: TypeInfo | None) -> None:
    if info is None:
        raise ProgrammingError(
            'type "bloomfilter" not found: run CREATE EXTENSION bloomfilter, or check search_path'
        )
    info.register(context)
    # The type's OID differs between databases, and psycopg takes it from the dumper's class.
    for dumper in (_TextDumper, _BinaryDumper):
        context.adapters.register_dumper(BloomFilter, type("Dumper", (dumper,), {"oid": info.oid}))
    for loader in (_TextLoader, _BinaryLoader):
        context.adapters.register_loader(info.oid, loader)


def register_bloomfilter(connection: Connection[Any]) -> None:
    """Makes the connection take and return BloomFilter."""
    _register(connection, TypeInfo.fetch(connection, "bloomfilter"))


async def register_bloomfilter_async(connection: AsyncConnection[Any]) -> None:
    """Makes the connection take and return BloomFilter."""
    _register(connection, await TypeInfo.fetch(connection, "bloomfilter"))
