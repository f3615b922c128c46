"""What students get with each lesson: data, figures and `check`. It holds no answers."""

from linlab_kit import data
from linlab_kit.checking import check, check_all, start
from linlab_kit.waiting import once_written

__all__ = ["check", "check_all", "data", "once_written", "start"]
