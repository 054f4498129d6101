"""Progress callbacks. An exception cannot pass through C, so it cancels the call and is raised afterwards."""

import functools
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from ctypes import c_void_p

from ._calls import calling_back
from ._constants import ZARR_CANCELLED, ZARR_OK
from ._library import ZarrError
from ._marshal import Function
from ._signatures import zarr_progress_fn

Progress = Callable[[int, int], object]


def unwatched(_done: int, _total: int) -> None:
    """For a long call whose progress nobody asked for: its reports still let Ctrl-C in."""


@contextmanager
def _handlers_through(attempt: Function) -> Iterator[None]:
    """A signal's handler runs as a callback is entered, before any `try`. ctypes would drop its exception."""
    numbers = signal.valid_signals() if threading.current_thread() is threading.main_thread() else ()
    handlers = {number: handler for number in numbers if callable(handler := signal.getsignal(number))}
    guarded = {number: functools.partial(attempt, handler) for number, handler in handlers.items()}
    try:
        for number, handler in guarded.items():
            signal.signal(number, handler)
        yield
    finally:
        for number, handler in handlers.items():
            if signal.getsignal(number) is guarded[number]:  # unless it has set another
                signal.signal(number, handler)


@contextmanager
def reporting(set_progress: Function, handle: c_void_p, progress: Progress | None) -> Iterator[None]:
    """Tells `progress` of the calls with `handle` that the block makes."""
    if progress is None:
        yield
        return
    raised: list[BaseException] = []

    def attempt(function: Function, *arguments: object) -> None:
        try:
            function(*arguments)
        except BaseException as error:
            raised.append(error)

    def report(_user: object, done: int, total: int, _call: object) -> int:
        if not raised:
            with calling_back():
                attempt(progress, done, total)
        return ZARR_CANCELLED if raised else ZARR_OK

    callback = zarr_progress_fn(report)
    set_progress(handle, callback, None, None)
    try:
        with _handlers_through(attempt):
            yield
    except ZarrError:
        if not raised:
            raise
    if raised:
        raise raised[0]
