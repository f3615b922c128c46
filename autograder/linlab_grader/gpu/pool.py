"""This machine's cards, each lent to one submission at a time."""

import threading
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from queue import SimpleQueue

from linlab_grader.assignment.plan import Plan
from linlab_grader.base.files import Files
from linlab_grader.course.settings import Settings
from linlab_grader.engine.speed_marks import Timing
from linlab_grader.gpu import cards
from linlab_grader.gpu.card_timer import CardTimer


class CardPool:
    def __init__(self, timers: list[CardTimer]) -> None:
        self.size = len(timers)
        self._free, self._lock = SimpleQueue[CardTimer](), threading.Lock()
        for timer in timers:
            self._free.put(timer)

    def time(self, files: Files, names: list[str]) -> dict[str, Timing]:
        timer = self._free.get()
        try:
            return timer.time(files, names)
        finally:
            with self._lock:
                # A broken card fails fast, and would take all the work. The last one says why.
                if timer.retired and self.size > 1:
                    self.size -= 1
                else:
                    self._free.put(timer)


@contextmanager
def card_pool(
    plan: Plan,
    settings: Settings,
    hidden: list[Path],
    mechanisms: Iterable[str],
    most: int | None = None,
) -> Iterator[CardPool | None]:
    """None where the plan has no speed marks, or the machine no card. Cards open on first use."""
    found = []
    with suppress(cards.NoCard):
        found = cards.find_cards()[:most] if plan.speed_tests and most != 0 else []
    with ExitStack() as stack:
        timers = [CardTimer(card, plan, settings, hidden, [*mechanisms]) for card in found]
        yield CardPool([stack.enter_context(closing(t)) for t in timers]) if timers else None
