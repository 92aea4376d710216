from __future__ import annotations

import copy
import enum
import json
import re
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta, timezone
from decimal import Decimal, localcontext
from typing import Any, Generic, Literal, NamedTuple, NewType, Optional, TypedDict, TypeVar
from uuid import UUID

import pydantic
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from typing_extensions import NotRequired

from scheduler_sdk import PayloadError
from scheduler_sdk._forms import to_seconds, write_duration
from scheduler_sdk._json import dumps, loads, to_bytes
from scheduler_sdk._shapes import shape_of

T = TypeVar("T")
Cents = NewType("Cents", int)


class Colour(enum.Enum):
    RED = "red"
    BLUE = "blue"


class Note(TypedDict):
    text: str
    on: NotRequired[date]


class Point(NamedTuple):
    x: int
    y: Decimal


@dataclass
class Line:
    price: Decimal
    colour: Colour = Colour.RED


@dataclass
class Order:
    id: UUID
    at: datetime
    lines: list[Line]
    by_size: dict[int, Cents] = field(default_factory=dict)
    note: Optional[Note] = None  # noqa: UP045
    follows: Order | None = None


@dataclass
class Box(Generic[T]):
    items: list[T]


@dataclass
class Small:
    a: int


@dataclass
class Large:
    a: int
    b: int


class Invoice(pydantic.BaseModel):
    total: Decimal
    due_on: date = pydantic.Field(alias="dueOn", strict=True)


class Price(pydantic.BaseModel):
    amount: Decimal


AT = datetime(2040, 1, 15, 9, 0, 0, 123456, timezone.utc)
FIRST = Order(UUID(int=1), AT, [])
ORDER = Order(
    UUID(int=2),
    AT,
    [Line(Decimal("19.90"), Colour.BLUE)],
    {42: Cents(10**30)},
    {"text": "é😀", "on": date(2040, 1, 1)},
    FIRST,
)


def read(annotation, text):
    return shape_of(annotation).read(loads(text), "payload")


@pytest.mark.parametrize(
    ("annotation", "value"),
    [
        (Order, ORDER),
        (Box[Line], Box([Line(Decimal(1))])),
        (Point, Point(1, Decimal("0.1"))),
        (tuple[int, str], (1, "a")),
        (tuple[date, ...], (date(2040, 1, 1),)),
        (set[Colour], {Colour.RED, Colour.BLUE}),
        (dict[UUID, timedelta], {UUID(int=1): timedelta(days=-3, microseconds=7)}),
        (Literal["a", 1], 1),
        (bytes, b"\x00\xff"),
        (Small | Large, Large(1, 2)),
        (Decimal | str, "12"),
        (Note, {"text": "only"}),
        (list[Invoice], [Invoice(total=Decimal("1.10"), dueOn=date(2040, 1, 1))]),
    ],
)
def test_a_value_comes_back_as_it_was(annotation, value):
    assert read(annotation, dumps(value)) == value


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"lines": [{"price": 1}, {"price": []}]}, "payload.lines[1].price: expected a decimal"),
        ({"lines": [{}]}, "payload.lines[0].price: it is missing"),
        ({"lines": [{"price": 1, "colour": "x"}]}, 'colour: expected one of "red", "blue"'),
        ({"id": "secret"}, "payload.id: it is not a UUID"),
        ({"by_size": {"1": True}}, "payload.by_size['1']: expected a whole number, got a boolean"),
        ({"by_size": {"1": 1.5}}, "expected a whole number, got a number with a fraction"),
        ({"note": {"text": 5}}, "payload.note.text: expected a string"),
        ({"follows": {}}, "payload.follows.id: it is missing"),
    ],
)
def test_a_misfit_names_its_field(change, message):
    with pytest.raises(PayloadError, match=re.escape(message)):
        read(Order, json.dumps(json.loads(dumps(FIRST)) | change))


def test_a_pydantic_misfit_names_its_field():
    with pytest.raises(PayloadError, match=r"payload\[0\]\.dueOn: Field required"):
        read(list[Invoice], '[{"total":1}]')


def test_unknown_fields_are_ignored():
    assert read(Small, '{"a":1,"addedLater":2}') == Small(1)


def test_times_are_read_as_other_languages_write_them():
    assert read(datetime, '"2040-01-15T09:00:00.123456789Z"') == AT


def test_a_decimal_keeps_every_digit():
    digits = "0.12345678901234567890123456789012345670"
    assert str(read(Decimal, digits)) == digits
    assert str(read(Price, f'{{"amount":{digits}}}').amount) == digits


def test_untyped_numbers_act_as_floats_and_are_passed_on_as_written():
    text = f"[19.90,1E+999,0.1000000000000000000001,{'9' * 5000}]"
    value = read(Any, text)
    assert value[0] * 2 == 39.8
    assert dumps(copy.deepcopy(value)) == text


@pytest.mark.parametrize(
    ("value", "message"),
    [
        ({"a": [1, object()]}, "payload.a[1]: the type object cannot be written"),
        ([float("nan")], "payload[0]: JSON has no nan"),
        ({(1, 2): 3}, "a tuple cannot be a key"),
    ],
)
def test_what_cannot_be_written_names_its_field(value, message):
    with pytest.raises(PayloadError, match=re.escape(message)):
        dumps(value, "payload")


def test_a_value_that_contains_itself_is_refused():
    circle = []
    circle.append(circle)
    with pytest.raises(PayloadError, match="contains itself"):
        dumps(circle)


def test_a_type_that_json_cannot_give_is_refused():
    with pytest.raises(TypeError, match="complex cannot be read from JSON"):
        shape_of(list[complex])


def test_half_of_a_surrogate_pair_survives():
    assert loads(to_bytes(dumps("a\ud800"))) == "a\ud800"


JSON = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats(allow_nan=False, allow_infinity=False)
    | st.text(),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.text(), inner, max_size=4),
    max_leaves=10,
)


@given(JSON)
@settings(
    max_examples=40,
    deadline=None,
    derandomize=True,
    database=None,
    suppress_health_check=list(HealthCheck),
)
def test_plain_values_agree_with_the_standard_library(value):
    assert json.loads(to_bytes(dumps(value))) == value
    assert loads(json.dumps(value)) == value


@pytest.mark.parametrize(
    ("given_as", "written"),
    [
        (1.1, "1100ms"),
        (0.0001, "1ms"),
        (timedelta(minutes=1), "60000ms"),
        ("1h30m", "5400000ms"),
        ("5 minutes", "300000ms"),
        ("PT15M", "900000ms"),
        ("0", "0ms"),
    ],
)
def test_durations_have_many_forms_and_round_up(given_as, written):
    assert write_duration("delay", given_as) == written


@pytest.mark.parametrize("wrong", ["5", "soon", "1h x", "", "P1M", True, float("inf"), None])
def test_a_wrong_duration_names_its_option(wrong):
    with pytest.raises(ValueError, match="delay must be"):
        to_seconds("delay", wrong)


def test_a_duration_keeps_its_digits_whatever_the_decimal_precision():
    with localcontext() as context:
        context.prec = 4
        assert dumps(timedelta(days=30, seconds=1, microseconds=50)) == '"PT2592001.00005S"'
        assert dumps([timedelta(0), timedelta(seconds=-100)]) == '["PT0S","-PT100S"]'


def test_a_union_is_read_in_its_own_order_whichever_was_read_before():
    digits = "0.12345678901234567890123"
    assert type(shape_of(float | Decimal).read(loads(digits), "value")) is float
    assert shape_of(Decimal | float).read(loads(digits), "value") == Decimal(digits)
