"""Read a time as nbgrader, a platform or a person writes it, or say why it is unclear."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime, tzinfo
from functools import cache
from typing import Any
from zoneinfo import ZoneInfo, available_timezones

# Zones are read here, since parsers guess: nbgrader reads `PST` as UTC and `-0400` as 400 seconds.
_CLOCK_AND_ZONE = re.compile(
    r"(?P<clock>\d:\d\d[\d:.,]*+(?: ?[APap][Mm]\b)?+) ?"
    r"(?:(?:GMT|UTC)?(?P<offset>[+-]\d\d?(?::?\d\d)?)\b|(?P<name>[A-Z][\w/+-]*))"
)
_zone_names = cache(available_timezones)


def read_time(text: str, zones: Sequence[tzinfo] = ()) -> datetime:
    """The time, with its zone if it names one. Raises ValueError, with the reason, if unclear.

    An abbreviation is looked up in `zones`, since most of them are used in several countries.
    """
    found = _CLOCK_AND_ZONE.search(text)
    if not found or not (found["offset"] or _is_zone(found["name"])):
        return _wall_clock(text)
    clock = _wall_clock(text.replace(found[0], found["clock"]))
    if offset := found["offset"]:
        padded = re.sub(r"^([+-])(\d(:|$))", r"\g<1>0\2", offset)
        return clock.replace(tzinfo=datetime.fromisoformat(f"2000-01-01T00:00{padded}").tzinfo)
    return _in_named_zone(clock, found["name"], zones)


def to_utc(moment: datetime, zone: tzinfo | None) -> datetime:
    """In UTC with no zone attached, as nbgrader keeps times. One with no zone is read in `zone`."""
    if moment.tzinfo is None:
        if zone is None:
            raise ValueError(f'{moment} has no time zone. Set one: timezone = "Europe/London"')
        moment = max(_readings(moment, zone), key=datetime.timestamp)
    return moment.astimezone(UTC).replace(tzinfo=None)


def _is_zone(word: str) -> bool:
    """Other words may follow a time too, such as the German `Uhr`."""
    return word.isupper() or word in _zone_names()


def _readings(clock: datetime, zone: tzinfo) -> list[datetime]:
    """When the clocks go back, the same time comes twice."""
    return [clock.replace(tzinfo=zone, fold=fold) for fold in (0, 1)]


def _in_named_zone(clock: datetime, name: str, zones: Sequence[tzinfo]) -> datetime:
    if name in ("Z", "UTC"):
        return clock.replace(tzinfo=UTC)
    if name in _zone_names():
        return max(_readings(clock, ZoneInfo(name)), key=datetime.timestamp)
    for moment in (moment for zone in zones for moment in _readings(clock, zone)):
        if moment.tzname() == name:
            return moment
    raise ValueError(f"{name} is not the course's zone. Set `timezone` in course.toml")


def _wall_clock(text: str) -> datetime:
    if not re.search(r"\d[:.]\d\d|\dT\d", text):
        raise ValueError(f"{text!r} is not a time: it has no time of day")
    with suppress(ValueError):
        return datetime.fromisoformat(text)  # most times are, and dateparser is slow to start
    orders = ["YMD" if re.match(r"\d{4}\D", text) else ""]
    if re.match(r"\d\d?[/.-]\d\d?[/.-]\d", text):
        orders = ["DMY", "MDY"]
    readings = {_parser(order).get_date_data(text).date_obj for order in orders} - {None}
    if len(readings) > 1:
        raise ValueError(f"{text!r} is not clear: it could have the day or the month first")
    if not readings or (moment := readings.pop()).tzinfo:  # a zone that dateparser has guessed
        raise ValueError(f"{text!r} is not a time, such as 2027-03-01 17:00:00")
    return moment


@cache
def _parser(order: str) -> Any:
    from dateparser.date import DateDataParser

    settings = {"STRICT_PARSING": True, "PARSERS": ["absolute-time"]}
    # Remembering the last language spares a search through all the others for each time.
    return DateDataParser(
        settings=settings | ({"DATE_ORDER": order} if order else {}), try_previous_locales=True
    )
