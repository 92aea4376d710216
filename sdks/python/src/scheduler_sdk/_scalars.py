"""Reads the types that JSON holds as a single string, number or truth value."""

from __future__ import annotations

import base64
from collections.abc import Callable
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from pathlib import Path, PurePath, PurePosixPath
from typing import Any
from uuid import UUID

from ._forms import read_time, to_seconds
from ._json import MisfitError, WrittenFloat

Reader = Callable[[Any], Any]

_KINDS = {
    type(None): "null",
    bool: "a boolean",
    int: "a whole number",
    float: "a number with a fraction",
    WrittenFloat: "a number with a fraction",
    str: "a string",
    list: "an array",
    dict: "an object",
}


def expected(wanted: str, value: object) -> MisfitError:
    """Names the value's kind but not its content, since errors reach people that payloads don't."""
    return MisfitError(f"expected {wanted}, got {_KINDS.get(type(value), 'something else')}")


def _exactly(kind: type) -> Reader:
    def read(value: Any) -> Any:
        if type(value) is not kind:
            raise expected(_KINDS[kind], value)
        return value

    return read


def _converted(wanted: str, convert: Reader, *kinds: type) -> Reader:
    def read(value: Any) -> Any:
        if type(value) not in kinds:
            raise expected(wanted, value)
        try:
            return convert(value)
        except (ValueError, ArithmeticError):
            raise MisfitError(f"it is not {wanted}") from None

    return read


def _read_int(value: Any) -> int:
    if type(value) is int:
        return value
    # Some languages write every number with a fraction. Past 2^53 it may have lost digits.
    if isinstance(value, float) and abs(value) < 2**53 and Decimal(repr(value)) == int(value):
        return int(value)
    raise expected("a whole number", value)


def _to_decimal(value: float | str) -> Decimal:
    return Decimal(repr(value) if isinstance(value, float) else value)


def _to_timedelta(value: float | str) -> timedelta:
    if isinstance(value, str) and value.startswith("-"):
        return -_to_timedelta(value[1:])
    return timedelta(seconds=to_seconds("a duration", value))


_NUMBERS = (int, float, WrittenFloat)

SCALARS: dict[Any, Reader] = {
    type(None): _exactly(type(None)),
    bool: _exactly(bool),
    str: _exactly(str),
    int: _read_int,
    float: _converted("a number", float, *_NUMBERS),
    Decimal: _converted("a decimal number", _to_decimal, str, *_NUMBERS),
    datetime: _converted("a time such as 2040-01-15T09:00:00Z", read_time, str),
    date: _converted("a date such as 2040-01-15", date.fromisoformat, str),
    time: _converted("a time of day such as 09:00:00", time.fromisoformat, str),
    timedelta: _converted("a duration such as PT90S", _to_timedelta, str, *_NUMBERS),
    UUID: _converted("a UUID", UUID, str),
    bytes: _converted("Base64", lambda text: base64.b64decode(text, validate=True), str),
    **{kind: _converted("a path", kind, str) for kind in (Path, PurePath, PurePosixPath)},
}
