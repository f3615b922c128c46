"""How late a submission is, and what share of its score that costs."""

import math
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, tzinfo

from linlab_grader.base.times import to_utc
from linlab_grader.course.settings import LateRule

_DAY = timedelta(days=1)


@dataclass(frozen=True)
class Lateness:
    share: float = 0.0  # of the score that is lost
    note: str = ""
    seconds: float = 0.0  # for nbgrader's plugin, where course.toml has no rule


def days_later(due: datetime, days: float, zone: tzinfo | None) -> datetime:
    """By the course's clocks, so that 17:00 is still 17:00 after they have changed."""
    local = due.replace(tzinfo=UTC).astimezone(zone or UTC).replace(tzinfo=None)
    return to_utc(local + days * _DAY, zone or UTC)


def lateness(
    rule: LateRule | None,
    due: datetime | None,
    handed_in: datetime | None,
    flagged: bool,
    extended: bool,
) -> Lateness:
    """`due` is the student's own deadline. `flagged` is a platform's word that it was late."""
    if handed_in is None:
        return _with_no_time(rule, extended) if flagged else Lateness()
    if due is None or handed_in <= due + timedelta(minutes=rule.grace_minutes if rule else 0):
        return Lateness()
    late = handed_in - due
    days, minutes = divmod(math.ceil(late / timedelta(minutes=1)), 24 * 60)
    hours = f"{minutes // 60} h {minutes % 60} min"
    note = f"late by {days} d {hours}" if days else f"late by {hours}"
    if rule is None:
        return Lateness(0.0, note, late.total_seconds())
    if rule.zero_after_days is not None and late > rule.zero_after_days * _DAY:
        return Lateness(1.0, note)
    return Lateness(min(1.0, math.ceil(late / _DAY) * rule.percent_per_day / 100), note)


def _with_no_time(rule: LateRule | None, extended: bool) -> Lateness:
    note = "flagged late by the platform, which gives no time"
    if extended:
        return Lateness(0.0, f"{note}; has an extension, so nothing was taken off")
    if rule is None or rule.flagged_percent is None:
        return Lateness(0.0, f"{note}, so nothing was taken off")
    return Lateness(rule.flagged_percent / 100, note)
