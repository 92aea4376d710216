"""JSON that keeps every digit. The standard writer cannot put a `Decimal` out as a number."""

from __future__ import annotations

import base64
import dataclasses
import json
import math
from collections import deque
from collections.abc import Callable, Iterable, Mapping, MappingView
from datetime import date, time, timedelta
from decimal import Decimal
from enum import Enum
from json.encoder import encode_basestring
from pathlib import PurePath
from typing import Any
from uuid import UUID

from ._errors import PayloadError


class WrittenFloat(float):
    """A number such as `19.90`, whose digits a float would change. `str` gives them as written."""

    __slots__ = ("_text",)

    def __init__(self, text: str) -> None:
        self._text = str(text)

    def __repr__(self) -> str:
        return self._text

    def __reduce__(self) -> tuple[Any, ...]:
        return WrittenFloat, (self._text,)


class Raw(str):
    """Text that is JSON already, and is written as it is."""

    __slots__ = ()


class MisfitError(Exception):
    """A part of a value is wrong. Each level that it passes adds its own step to the path."""

    def __init__(self, problem: str, path: str = "") -> None:
        self.problem = problem
        self.path = path

    def under(self, key: object) -> MisfitError:
        named = isinstance(key, str) and key.isidentifier()
        self.path = (f".{key}" if named else f"[{key!r}]") + self.path
        return self

    def as_payload_error(self, what: str) -> PayloadError:
        return PayloadError(f"{what}{self.path}: {self.problem}")


def _read_float(text: str) -> float:
    number = float(text)
    return number if repr(number) == text else WrittenFloat(text)


_READER = json.JSONDecoder(parse_float=_read_float)
_LONG_READER = json.JSONDecoder(parse_float=_read_float, parse_int=lambda text: int(Decimal(text)))


def loads(source: str | bytes) -> Any:
    text = source if isinstance(source, str) else source.decode("utf-8", "replace")
    try:
        return _READER.decode(text)
    except json.JSONDecodeError:
        raise
    except ValueError:
        # `int` refuses a text of over 4,300 digits, and one such payload must not spoil a reply.
        return _LONG_READER.decode(text)


def dumps(value: object, what: str = "value") -> Raw:
    """Writes a value. If it cannot, the error names the field, starting from `what`."""
    try:
        return Raw(_write(value))
    except MisfitError as misfit:
        raise misfit.as_payload_error(what) from None
    except RecursionError:
        raise PayloadError(f"{what}: it contains itself, or is nested too deeply") from None


def to_bytes(text: str) -> bytes:
    """Encodes JSON text. Half of a surrogate pair, which UTF-8 cannot hold, becomes its escape."""
    return text.encode("utf-8", "backslashreplace")


def byte_length(text: str) -> int:
    return len(text) if text.isascii() else len(to_bytes(text))


def _write(value: Any) -> str:
    return _WRITERS.get(type(value), _write_other)(value)


def _write_int(value: int) -> str:
    try:
        return int.__repr__(value)
    except ValueError:
        return str(Decimal(value))


def _write_float(value: float) -> str:
    if not math.isfinite(value):
        raise MisfitError(f"JSON has no {value}")
    return float.__repr__(value)


def _write_decimal(value: Decimal) -> str:
    if not value.is_finite():
        raise MisfitError(f"JSON has no {value}")
    return str(value)


def _write_array(items: Iterable[Any]) -> str:
    parts: list[str] = []
    try:
        for item in items:
            parts.append(_write(item))
    except MisfitError as misfit:
        raise misfit.under(len(parts)) from None
    return f"[{','.join(parts)}]"


def _write_object(fields: Mapping[Any, Any]) -> str:
    parts = []
    for key, value in fields.items():
        try:
            parts.append(f"{_write_key(key)}:{_write(value)}")
        except MisfitError as misfit:
            raise misfit.under(key) from None
    return f"{{{','.join(parts)}}}"


def _write_key(key: object) -> str:
    text = _write(key)
    if text[0] in "[{":
        raise MisfitError(f"a {type(key).__name__} cannot be a key in JSON")
    return text if text[0] == '"' else f'"{text}"'


def _write_timedelta(value: timedelta) -> str:
    # Decimal arithmetic would round to whatever precision the application has set.
    whole, rest = divmod(abs(value), timedelta(seconds=1))
    seconds = f"{whole}.{rest.microseconds:06}".rstrip("0").rstrip(".")
    return f'"{"-" if value < timedelta(0) else ""}PT{seconds}S"'


def _write_other(value: Any) -> str:
    if isinstance(value, Enum):
        return _write(value.value)
    if hasattr(type(value), "model_dump"):
        try:
            return _write(value.model_dump(mode="json", by_alias=True, round_trip=True))
        except ValueError as error:
            raise MisfitError(str(error)) from None
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        fields = dataclasses.fields(value)
        return _write_object({field.name: getattr(value, field.name) for field in fields})
    for kind, write in _WRITERS.items():
        if isinstance(value, kind):
            return write(value)
    raise MisfitError(f"the type {type(value).__name__} cannot be written as JSON")


_WRITERS: dict[Any, Callable[[Any], str]] = {
    type(None): lambda _: "null",
    bool: lambda value: "true" if value else "false",
    Raw: lambda text: text,
    str: encode_basestring,
    int: _write_int,
    WrittenFloat: repr,
    float: _write_float,
    Decimal: _write_decimal,
    dict: _write_object,
    Mapping: _write_object,
    **dict.fromkeys((list, tuple, set, frozenset, deque, range, MappingView), _write_array),
    **dict.fromkeys((date, time), lambda value: f'"{value.isoformat()}"'),
    **dict.fromkeys((UUID, PurePath), lambda value: encode_basestring(str(value))),
    timedelta: _write_timedelta,
    bytes: lambda value: f'"{base64.b64encode(value).decode()}"',
}
