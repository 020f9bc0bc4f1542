"""Times and durations as text. Every time is in UTC, whatever zone the machine is in."""

import re
from datetime import UTC, date, datetime, timedelta

from replay_tui.core.base.errors import InputError

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
DAY = timedelta(days=1)
_MILLISECOND, _MICROSECOND = timedelta(milliseconds=1), timedelta(microseconds=1)

# Far from the ends of `datetime`, so that adding a window to a time cannot overflow.
_YEARS = range(1000, 9000)
_LONGEST = timedelta(days=365 * 500)
_DURATION = re.compile(r"([0-9]{1,9})\s*([smhdw])")
_DATE = re.compile(r"[0-9]{4}-?[0-9]{2}-?[0-9]{2}")
_SECONDS_IN = {"s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 604_800}
_WEEKDAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")


def epoch_ms(time: datetime) -> int:
    """Count the milliseconds since 1970."""
    return (time - EPOCH) // _MILLISECOND


def epoch_us(time: datetime) -> int:
    """Count the microseconds since 1970."""
    return (time - EPOCH) // _MICROSECOND


def from_epoch_ms(milliseconds: int) -> datetime:
    return EPOCH + milliseconds * _MILLISECOND


def try_parse_time(text: str) -> datetime | None:
    try:
        time = _to_utc(datetime.fromisoformat(text.strip().upper()))
    except (ValueError, OverflowError):
        return None
    return time if time.year in _YEARS else None


def parse_time(value: str | datetime) -> datetime:
    time = try_parse_time(value if isinstance(value, str) else value.isoformat())
    if time is None:
        raise InputError(f"{value!r} is not a time. Write 2026-02-05 or 2026-02-05T12:00:00Z.")
    return time


def format_time(time: datetime) -> str:
    micro = time.microsecond
    precision = "microseconds" if micro % 1000 else "milliseconds" if micro else "seconds"
    return _to_utc(time).isoformat(timespec=precision).replace("+00:00", "Z")


def parse_duration(text: str) -> timedelta:
    match = _DURATION.fullmatch(text.strip().lower())
    seconds = int(match[1]) * _SECONDS_IN[match[2]] if match else 0
    if not 0 < seconds <= _LONGEST.total_seconds():
        raise InputError(f"{text!r} is not a duration. Write 12h, 30d or 2w.")
    return timedelta(seconds=seconds)


def parse_since(value: str | datetime, now: datetime) -> datetime:
    """Read the start of a span: a time, or a duration before `now`."""
    if isinstance(value, str) and _DURATION.fullmatch(value.strip().lower()):
        return now - parse_duration(value)
    return parse_time(value)


def parse_until(value: str | datetime, now: datetime) -> datetime:
    """Read the first moment after a span. A date alone takes in that whole day."""
    is_date = isinstance(value, str) and _DATE.fullmatch(value.strip())
    return parse_since(value, now) + (DAY if is_date else timedelta())


def short_date(time: date) -> str:
    return f"{_MONTHS[time.month - 1]} {time.day}"


def day_name(time: datetime) -> str:
    return f"{_WEEKDAYS[time.weekday()]} {short_date(time)}"


def long_time(time: datetime) -> str:
    return f"{short_date(time)}, {time:%Y %H:%M} UTC"


def short_duration(milliseconds: float) -> str:
    seconds = milliseconds / 1000
    if seconds < 10:
        return f"{seconds:.1f} s"
    if seconds < 120:
        return f"{seconds:.0f} s"
    if seconds < 7200:
        return f"{seconds / 60:.0f} min"
    return f"{seconds / 3600:.1f} h"


def _to_utc(time: datetime) -> datetime:
    """Convert a time to UTC. One without a zone is taken as UTC, never as local time."""
    return time.replace(tzinfo=UTC) if time.tzinfo is None else time.astimezone(UTC)
