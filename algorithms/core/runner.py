"""Running a task over the blocks of a grid, on threads or on any executor."""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np

from .errors import Cancelled
from .language import tr

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

# Each thread holds a few blocks, and beyond this many they only queue for the interpreter.
MOST_THREADS = 8
CELLS_IN_FLIGHT = 2**22
_PATIENCE_SECONDS = 0.1
_LARGEST_KEPT_BYTES = 2**24


def _ignore(_: float) -> None:
    pass


def _never() -> bool:
    return False


@dataclass(frozen=True)
class Runner:
    """How a job runs. No result depends on it.

    `executor` is any `concurrent.futures.Executor`; without one, the job starts `threads` threads
    of its own. `threads` also bounds the blocks in flight. `progress` hears the share done, and
    `cancelled` is asked between blocks. `block` fixes the rows and columns of a block.
    Scratch files go into `temp_folder`, or else the system's.
    """

    executor: Executor | None = None
    threads: int | None = None
    progress: Callable[[float], None] = _ignore
    cancelled: Callable[[], bool] = _never
    block: tuple[int, int] | None = None
    temp_folder: str | os.PathLike[str] | None = None

    @property
    def workers(self) -> int:
        if self.executor and self.threads:
            return self.threads
        return min(self.threads or os.cpu_count() or 1, MOST_THREADS)

    @property
    def block_cells(self) -> int:
        """Smaller for more workers, so that memory stays the same."""
        return CELLS_IN_FLIGHT // max(self.workers, 2)

    def part(self, start: float, stop: float) -> Runner:
        """A runner for one stage, which reports its progress between `start` and `stop`."""
        return replace(self, progress=lambda done: self.progress(start + done * (stop - start)))

    def check(self) -> None:
        if self.cancelled():
            raise Cancelled(tr("Cancelled."))

    def map(
        self, task: Callable[[Item], Outcome], items: Sequence[Item]
    ) -> Iterator[tuple[Item, Outcome]]:
        """Each item with its outcome, in order."""
        alone = self.executor is None and min(self.workers, len(items)) <= 1
        self.check()
        # Freeing one large array teaches glibc to keep freed blocks, and not fault them in anew.
        np.empty(_LARGEST_KEPT_BYTES, np.uint8)
        with ExitStack() as stack:
            outcomes = map(task, items) if alone else self._in_parallel(task, items, stack)
            for done, (item, outcome) in enumerate(zip(items, outcomes), 1):
                yield item, outcome
                self.progress(done / len(items))
                self.check()

    def _in_parallel(
        self, task: Callable[[Item], Outcome], items: Sequence[Item], stack: ExitStack
    ) -> Iterator[Outcome]:
        executor = self.executor or stack.enter_context(ThreadPoolExecutor(self.workers))
        pending: deque[Future[Any]] = deque()
        stack.callback(lambda: wait([future for future in pending if not future.cancel()]))
        for item in items:
            pending.append(executor.submit(task, item))
            if len(pending) > self.workers + 1:
                yield self._oldest(pending)
        while pending:
            yield self._oldest(pending)

    def _oldest(self, pending: deque[Future[Any]]) -> Any:
        while not wait([pending[0]], _PATIENCE_SECONDS).done:
            self.check()
        return pending.popleft().result()
