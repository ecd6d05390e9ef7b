"""Progress of long steps: a bar on a terminal, and a plain line each minute in a log."""

import logging
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from datetime import timedelta
from typing import TypeVar

import click

log = logging.getLogger(__name__)

T = TypeVar("T")
U = TypeVar("U")
_SECONDS_BEFORE_A_BAR, _SECONDS_BETWEEN_LINES = 1, 60


@contextmanager
def progress(label: str, total: int) -> Iterator[Callable[[int], None]]:
    """Yield a function to call with the number of items just finished."""
    show_bar = sys.stderr.isatty() and log.isEnabledFor(logging.INFO)
    started = last_line = time.monotonic()
    done = 0

    def advance(count: int) -> None:
        nonlocal done, last_line
        done += count
        now = time.monotonic()
        bar.hidden = not (show_bar and now - started > _SECONDS_BEFORE_A_BAR)
        bar.update(count)
        if not show_bar and done and now - last_line >= _SECONDS_BETWEEN_LINES:
            last_line = now
            left = timedelta(seconds=round((now - started) * (total - done) / done))
            log.info("%s: %s of %s, about %s left", label, f"{done:,}", f"{total:,}", left)

    with click.progressbar(length=total, label=label, file=sys.stderr, hidden=True) as bar:
        yield advance


def in_batches(label: str, items: Sequence[T], size: int) -> Iterator[Sequence[T]]:
    with progress(label, len(items)) as advance:
        for start in range(0, len(items), size):
            yield items[start : start + size]
            advance(min(size, len(items) - start))


def one_ahead(work: Callable[[T], U], items: Iterable[T]) -> Iterator[U]:
    """Like `map`, but a second thread works on the next item while the caller has this one."""
    with ThreadPoolExecutor(1) as worker:
        waiting: list[Future[U]] = []
        for item in items:
            waiting.append(worker.submit(work, item))
            if len(waiting) > 1:
                yield waiting.pop(0).result()
        yield from (last.result() for last in waiting)
