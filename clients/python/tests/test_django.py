"""Each test runs in a transaction that is rolled back. The README's example runs migrations."""

import unittest
from collections.abc import Iterator
from datetime import timedelta

import django
import pytest
from django.conf import settings
from django.contrib.postgres.indexes import OpClass
from django.core import serializers
from django.core.exceptions import ValidationError
from django.db import NotSupportedError, ProgrammingError, connection, models, transaction
from django.db.migrations.writer import MigrationWriter, OperationWriter
from django.db.models.expressions import RawSQL
from django.db.models.functions import Upper
from django.test import TestCase
from support import NATIVE_KEYS, Server

from pg_bloomfilter import BloomFilter, InvalidKeyError
from pg_bloomfilter.django import (
    BloomAdd,
    BloomAddAll,
    BloomAgg,
    BloomContains,
    BloomFilterField,
    BloomFilterIndex,
    BloomMapIndex,
    BloomUnion,
    BloomUnionAgg,
    CreateSharedFilter,
    SharedAdd,
    SharedContains,
    SharedFilter,
)

settings.configure(
    DATABASES={"default": {"ENGINE": "django.db.backends.postgresql", "NAME": "postgres"}},
    INSTALLED_APPS=["django.contrib.postgres", __name__],
)


@pytest.fixture(scope="module")
def day_model() -> models.Model:
    django.setup()

    class Day(models.Model):
        name = models.TextField(null=True)
        seen = BloomFilterField(null=True)
        prices = BloomFilterField(null=True, key_type="double precision")

        class Meta:
            indexes = (
                BloomFilterIndex(fields=["id", "name"], name="day_bf", fpr=1e-6, capacity=50_000),
                BloomMapIndex(fields=["name"], name="day_map", fpr=1e-4),
            )

    return Day


@pytest.fixture(params=[False, True], ids=["bound by the client", "bound by the server"])
def days(day_model: models.Model, request: pytest.FixtureRequest) -> Iterator[models.Manager]:
    connection.settings_dict["OPTIONS"]["server_side_binding"] = request.param
    with transaction.atomic():
        with connection.schema_editor() as editor:
            editor.create_model(day_model)
        yield day_model.objects
        transaction.set_rollback(True)
    connection.close()


def test_fields_and_aggregates(days: models.Manager, server: Server) -> None:
    seven, eight = server.holding("7"), server.holding("8")
    days.create(id=7, name="a", seen=seven)
    days.bulk_create([days.model(id=8, seen=eight), days.model(id=9)])
    assert [day.seen for day in days.order_by("id")] == [seven, eight, None]

    def ids(*conditions: object, **lookups: object) -> list[int]:
        return sorted(day.id for day in days.filter(*conditions, **lookups))

    assert ids(seen__contains=7) == ids(seen=seven) == [7]
    assert ids(BloomContains(eight, models.F("id"))) == ids(~BloomContains("seen", 7)) == [8]
    assert ids(seen__contains=models.F("id")) == [7, 8]

    both = server.filter("bf_add_all(bf_create(9, 1e-9), ARRAY[7, 8])")
    built = days.aggregate(
        union=BloomUnionAgg("seen"),
        ids=BloomAgg("id", 9, 1e-9, filter=models.Q(id__lt=9)),
        rows=BloomAgg(("id", "name"), kind="classic"),
    )
    assert built["union"] == built["ids"] == both
    assert (7, "a") in built["rows"]
    assert (8, None) in built["rows"]
    assert 7 not in days.filter(id__in=[]).aggregate(f=BloomAgg("id"))["f"]

    with pytest.raises(ProgrammingError), transaction.atomic():
        days.create(id=10, prices=seven)


def test_adding_to_a_field(days: models.Manager, server: Server) -> None:
    days.create(id=1, seen=BloomFilter.create(9, 1e-9))
    first, second = days.get(), days.get()
    first.seen, second.seen = BloomAdd("seen", 7), BloomAdd("seen", models.F("id"))
    first.save()
    second.save()
    for keys in [2, None, 3], range(4, 6), [], [None], RawSQL("ARRAY[6]", []):
        days.update(seen=BloomAddAll("seen", keys))
    days.update(seen=BloomUnion("seen", server.holding("8")))
    assert days.get().seen == server.filter(
        "SELECT bf_agg(i, 9, 1e-9) FROM generate_series(1, 8) i"
    )

    rows = BloomAddAll(BloomFilter.create(), [(1, "a"), (2, "b")])
    assert (2, "b") in days.annotate(rows=rows).get().rows
    with pytest.raises(InvalidKeyError, match="in a list"):
        BloomAddAll("seen", "abc")


def test_keys_arrive_with_their_type(days: models.Manager, server: Server) -> None:
    for key, sql in NATIVE_KEYS:
        days.update_or_create(id=1, defaults={"seen": server.holding(sql)})
        assert days.filter(seen__contains=key).exists(), sql
    days.update(seen=server.holding("(1, NULL::date)"))
    assert days.filter(seen__contains=(1, None)).exists()


def test_fixtures(days: models.Manager, server: Server) -> None:
    days.create(id=1, seen=server.holding("7"))
    (loaded,) = serializers.deserialize("json", serializers.serialize("json", days.all()))
    assert (loaded.object.seen, loaded.object.prices) == (server.holding("7"), None)
    with pytest.raises(ValidationError):
        BloomFilterField().to_python(r"\x00")


def test_indexes(days: models.Manager) -> None:
    with connection.cursor() as cursor:
        cursor.execute("SELECT indexdef FROM pg_indexes WHERE indexname ~ '^day_' ORDER BY 1")
        assert [text.partition("USING ")[2] for (text,) in cursor] == [
            "bloomfilter (id, name) WITH (fpr='1e-06', capacity='50000')",
            "bloommap (name) WITH (fpr='0.0001')",
        ]


def test_substrings(days: models.Manager) -> None:
    days.bulk_create([days.model(id=1, name="order 1F28ae60-6339 paid"), days.model(id=2, name="")])
    exact = BloomMapIndex(fields=["name"], opclasses=["text_like_ops"], name="day_like")
    folded = BloomMapIndex(OpClass(Upper("name"), name="text_like_ops"), name="day_upper")
    with connection.schema_editor() as editor:
        editor.add_index(days.model, exact)
        editor.add_index(days.model, folded)
        editor.execute("SET LOCAL enable_seqscan = off")
    for index, found in [
        (exact, days.filter(name__contains="1F28ae60-6339")),
        (folded, days.filter(name__icontains="1f28AE60-6339")),
    ]:
        assert [day.id for day in found] == [1]
        assert index.name in found.explain()


def test_migrations_keep_the_options(day_model: models.Model) -> None:
    parts = [day_model._meta.get_field("prices"), *day_model._meta.indexes]
    assert [MigrationWriter.serialize(part)[0].split("django.")[1] for part in parts] == [
        "BloomFilterField(key_type='double precision', null=True)",
        "BloomFilterIndex(capacity=50000, fields=['id', 'name'], fpr=1e-06, name='day_bf')",
        "BloomMapIndex(fields=['name'], fpr=0.0001, name='day_map')",
    ]
    written, _ = OperationWriter(CreateSharedFilter("seen", "text", grows=False)).serialize()
    assert "grows=False" in written


def test_shared_filter(days: models.Manager) -> None:
    name = '"Seen 100%"'
    operation = CreateSharedFilter(
        name, "bigint", fpr=1e-6, expire_after=timedelta(7), generations=2
    )
    with connection.schema_editor() as editor:
        operation.database_forwards("app", editor)

    seen = SharedFilter(name)
    assert [seen.add(7), seen.add(7), seen.contains(7), seen.contains(8)] == [True, False] * 2
    assert seen.add_many([7, 8, 8]) == [False, True, False]
    assert seen.contains_many(range(6, 9)) == [False, True, True]
    assert seen.contains_many([]) == []
    assert 8 in seen.snapshot()
    assert (seen.info()["keys_added"], seen.info()["expire_after"]) == (2, timedelta(7))

    days.bulk_create([days.model(id=8), days.model(id=9)])
    assert [day.id for day in days.filter(SharedContains(name, models.F("id")))] == [8]
    assert [day.id for day in days.filter(SharedAdd(name, models.F("id")))] == [9]
    for _ in range(2):
        seen.rotate()
    assert not seen.contains(7)

    with connection.schema_editor() as editor:
        operation.database_backwards("app", editor)
    with pytest.raises(ProgrammingError, match="does not exist"):
        seen.contains(7)


def test_shared_filter_of_rows(days: models.Manager) -> None:
    with connection.schema_editor() as editor:
        editor.execute("CREATE TYPE visit AS (tenant int, url text)")
        CreateSharedFilter("visits", "visit").database_forwards("app", editor)
    visits = SharedFilter("visits")
    assert visits.add_many([(1, "a"), (1, "a"), (2, "a")]) == [True, False, True]
    assert visits.contains((2, "a"))


def test_an_add_runs_once_for_each_row(days: models.Manager) -> None:
    with connection.schema_editor() as editor:
        CreateSharedFilter("ids", "bigint").database_forwards("app", editor)
    ids = SharedFilter("ids")
    assert ids.info()["fpr"] == 1e-6
    days.bulk_create([days.model(id=1), days.model(id=2)])
    ids.add(1)

    annotated = days.annotate(new=SharedAdd("ids", models.F("id")))
    inner = days.filter(SharedAdd("ids", models.F("id")), id=models.OuterRef("id"))
    for twice in (
        annotated.filter(new=True),
        annotated.exclude(new=False).values("id", "new"),
        annotated.annotate(again=models.F("new")),
        annotated.order_by(models.Case(models.When(new=True, then=1))),
        days.annotate(new=models.Exists(inner)).filter(new=True),
    ):
        with pytest.raises(NotSupportedError, match="twice"):
            list(twice)
    assert not ids.contains(2)

    assert [(day.id, day.new) for day in annotated.order_by("-new")] == [(2, True), (1, False)]
    days.create(id=3)
    assert list(annotated.filter(new=True).values_list("id", flat=True)) == [3]
    days.create(id=4)
    counts = annotated.values_list("new").annotate(models.Count("id")).order_by("new")
    assert list(counts) == [(False, 3), (True, 1)]


def test_each_test_case_starts_with_the_same_keys(day_model: models.Model) -> None:
    seen = SharedFilter("seen_in_tests")

    class Deliveries(TestCase):
        @classmethod
        def setUpTestData(cls) -> None:
            assert seen.add(1)

        def test_first(self) -> None:
            assert seen.add_many([1, 2]) == [False, True]

        test_second = test_first

    with connection.cursor() as cursor:
        cursor.execute("SELECT bf_create_shared('seen_in_tests', 'bigint')")
    try:
        result = unittest.TestResult()
        unittest.defaultTestLoader.loadTestsFromTestCase(Deliveries).run(result)
        assert (result.testsRun, result.errors, result.failures) == (2, [], [])
        assert seen.contains_many([1, 2]) == [False, False]
    finally:
        with connection.cursor() as cursor:
            cursor.execute("DROP TABLE seen_in_tests")
        connection.close()
