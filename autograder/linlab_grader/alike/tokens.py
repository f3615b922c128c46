"""Prose and code as lists of tokens, in which layout, case and a choice of names do not show."""

import builtins
import keyword
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

MAX_CHARACTERS = 20_000  # of one answer. The rest is not compared

# Chinese, Japanese and Thai have no spaces, so each character counts as a word.
_WORD = re.compile(r"[\u0e00-\u0e7f\u3040-\u9fff]|[^\W_\u0e00-\u0e7f\u3040-\u9fff]+")
# Not `tokenize`, which gives up on broken code and takes several times as long.
_CODE = re.compile(
    r"""(?P<remark>#.*|(?s:'''.*?'''|\"\"\".*?\"\"\"))|(?P<string>'[^'\n]*'|"[^"\n]*")"""
    r"|\d[\w.]*|\.[^\W\d]\w*|(?P<name>\w+)|\S"
)
_FIXED_NAMES = {*keyword.kwlist, *dir(builtins), "np"}


@dataclass(frozen=True)
class Passage:
    text: str
    is_code: bool = False
    limit: int = MAX_CHARACTERS

    @cached_property
    def tokens(self) -> tuple[str, ...]:
        return tuple(token for token, _ in self._spans())

    def runs(self, length: int) -> list[str]:
        """Each run of this many tokens, in order."""
        shifted = (self.tokens[start:] for start in range(length))
        return list(map(" ".join, zip(*shifted, strict=False)))

    def beside(self, other: "Passage") -> list[tuple[str, bool]]:
        """The text in pieces, each with whether `other` has that piece too."""
        length, spans = 8 if self.is_code else 3, [span for _, span in self._spans()]
        theirs, shared = set(other.runs(length)), list[list[int]]()
        for place in (n for n, run in enumerate(self.runs(length)) if run in theirs):
            start, end = spans[place][0], spans[place + length - 1][1]
            if shared and start <= shared[-1][1]:
                shared[-1][1] = end
            else:
                shared.append([start, end])
        text = self.text[: self.limit]
        cuts = [0, *(cut for span in shared for cut in span), len(text)]
        return [(text[cuts[n] : cuts[n + 1]], n % 2 == 1) for n in range(len(cuts) - 1)]

    def _spans(self) -> Iterator[tuple[str, tuple[int, int]]]:
        for found in (_CODE if self.is_code else _WORD).finditer(self.text, 0, self.limit):
            kind, token = found.lastgroup, found[0]
            if not self.is_code:
                yield token.casefold(), found.span()
            elif kind != "remark":
                yield kind if kind and token not in _FIXED_NAMES else token, found.span()
