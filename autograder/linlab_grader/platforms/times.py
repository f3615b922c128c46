"""The times that platforms write, in their users' languages and with no zone."""

import re
from datetime import datetime
from functools import cache

from dateparser.date import DateDataParser


def read_time(text: str) -> datetime:
    """Raises ValueError with the reason, also where the day and month could be either way round."""
    if not re.search(r"\d[:.]\d\d", text):
        raise ValueError(f"{text!r} has no time of day")
    orders = ("DMY", "MDY") if re.match(r"\d\d?[/.-]\d\d?[/.-]\d", text) else ("",)
    readings = {_parser(order).get_date_data(text).date_obj for order in orders} - {None}
    if len(readings) > 1:
        raise ValueError(f"{text!r} could have the day or the month first")
    if not readings:
        raise ValueError(f"{text!r} is not a date and time")
    moment: datetime = readings.pop()
    return moment


@cache
def _parser(order: str) -> DateDataParser:
    settings = {"STRICT_PARSING": True, "PARSERS": ["absolute-time"]}
    # Remembering the last language spares a search through all the others for each time.
    return DateDataParser(
        settings=settings | ({"DATE_ORDER": order} if order else {}), try_previous_locales=True
    )
