"""Names, times and durations in the forms that the service takes and gives."""

from __future__ import annotations

import math
import re
from datetime import datetime, timedelta, timezone
from typing import TypeAlias

Duration: TypeAlias = timedelta | float | str
"""A `timedelta`, a number of seconds, or a text such as `250ms`, `1h30m` or `5 minutes`."""

_NAME = re.compile(r"(?!\.)[A-Za-z0-9._:@-]{1,128}")
_TEXT = re.compile(r"[^\x00-\x1f\x7f-\x9f\ud800-\udfff]{1,256}")
_PART = re.compile(r"(\d+(?:\.\d+)?)\s*([a-z]+)\s*")
_ISO_DURATION = re.compile(r"p(\d+d)?(?:t((?:[\d.]+[hms])+))?")
_FRACTION = re.compile(r"\.(\d+)")
_UNIT_SECONDS = {
    unit: seconds
    for units, seconds in (
        ("ms millisecond milliseconds", 0.001),
        ("s sec secs second seconds", 1),
        ("m min mins minute minutes", 60),
        ("h hour hours", 3_600),
        ("d day days", 86_400),
        ("w week weeks", 604_800),
    )
    for unit in units.split()
}


def check_name(field: str, value: str) -> str:
    """Checks the name of a tenant, pool or worker."""
    if not isinstance(value, str) or not _NAME.fullmatch(value):
        raise ValueError(
            f"{field} must be 1 to 128 of A-Z a-z 0-9 . _ - : @ and not start with a dot,"
            f" not {value!r}"
        )
    return value


def check_text(field: str, value: str) -> str:
    """Checks an id, an ordering key, or the name of a type, step or signal."""
    if not isinstance(value, str) or not _TEXT.fullmatch(value):
        raise ValueError(
            f"{field} must be a string of 1 to 256 characters with no control character,"
            f" not {value!r:.80}"
        )
    return value


def to_seconds(field: str, value: Duration) -> float:
    if isinstance(value, timedelta):
        return value.total_seconds()
    if isinstance(value, str):
        text = value.strip().lower()
        if iso := _ISO_DURATION.fullmatch(text):
            text = "".join(iso.groups(""))
        if text == "0":
            return 0.0
        parts = _PART.findall(text)
        if parts and not _PART.sub("", text) and all(unit in _UNIT_SECONDS for _, unit in parts):
            return sum(float(count) * _UNIT_SECONDS[unit] for count, unit in parts)
    elif isinstance(value, int | float) and not isinstance(value, bool) and math.isfinite(value):
        return float(value)
    raise ValueError(
        f'{field} must be a timedelta, a number of seconds or a text such as "90s", not {value!r}'
    )


def write_duration(field: str, value: Duration) -> str:
    """Writes a duration, rounded up so that nothing happens early."""
    seconds = to_seconds(field, value)
    if seconds < 0:
        raise ValueError(f"{field} must not be negative")
    # Without the inner rounding, the error of a float would turn 1.1 s into 1,101 ms.
    return f"{math.ceil(round(seconds * 1000, 4))}ms"


def write_time(field: str, value: datetime) -> str:
    if not isinstance(value, datetime) or value.utcoffset() is None:
        raise ValueError(f"{field} must be a datetime with a time zone, not {value!r}")
    return value.astimezone(timezone.utc).isoformat().replace("+00:00", "Z")


def read_time(text: str) -> datetime:
    # Python 3.10 reads neither a Z nor a fraction of other than three or six digits.
    text = _FRACTION.sub(lambda digits: "." + digits[1][:6].ljust(6, "0"), text)
    return datetime.fromisoformat(text[:-1] + "+00:00" if text.endswith(("Z", "z")) else text)


def read_optional_time(text: str | None) -> datetime | None:
    return None if text is None else read_time(text)
