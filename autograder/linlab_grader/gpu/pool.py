"""This machine's cards, each lent to one submission at a time."""

import threading
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from queue import SimpleQueue

from linlab_grader.files import Files
from linlab_grader.gpu import cards
from linlab_grader.gpu.marks import Timing
from linlab_grader.gpu.track import Track
from linlab_grader.plan import Plan
from linlab_grader.settings import Settings


class CardPool:
    def __init__(self, tracks: list[Track]) -> None:
        self.size = len(tracks)
        self._free, self._lock = SimpleQueue[Track](), threading.Lock()
        for track in tracks:
            self._free.put(track)

    def time(self, files: Files, names: list[str]) -> dict[str, Timing]:
        track = self._free.get()
        try:
            return track.time(files, names)
        finally:
            with self._lock:
                # A broken card fails fast, and would take all the work. The last one says why.
                if track.retired and self.size > 1:
                    self.size -= 1
                else:
                    self._free.put(track)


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
        found = cards.find_cards()[:most] if plan.races and most != 0 else []
    with ExitStack() as stack:
        tracks = [Track(card, plan, settings, hidden, [*mechanisms]) for card in found]
        yield CardPool([stack.enter_context(closing(t)) for t in tracks]) if tracks else None
