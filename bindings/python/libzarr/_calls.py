"""The calls that are running, so that no object is freed under another thread."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from ctypes import c_void_p
from threading import get_ident
from typing import Any

# The thread and the arguments of each. It has no lock, which a finalizer or a fork could find taken.
_running: dict[int, tuple[int, tuple[object, ...]]] = {}
_calling_back: list[int] = []  # threads
os.register_at_fork(after_in_child=_running.clear)


class Pointer(c_void_p):
    """An object of the library. It turns NULL when that is closed, so a call that comes late is refused."""


def tracked(function: Callable[..., Any], *arguments: object) -> Any:
    """Calls `function`. Until it returns, no Pointer among the arguments is freed."""
    call = get_ident(), arguments
    key = id(call)
    try:
        _running[key] = call
        return function(*arguments)
    finally:
        _running.pop(key, None)


@contextmanager
def calling_back() -> Iterator[None]:
    """Marks Python code that runs in the middle of this thread's call."""
    _calling_back.append(get_ident())
    try:
        yield
    finally:
        _calling_back.remove(get_ident())


def _users(pointer: Pointer) -> set[int]:
    calls = _running.copy().values()
    return {thread for thread, arguments in calls if any(each is pointer for each in arguments)}


def check_closable(pointer: Pointer) -> None:
    if get_ident() in _calling_back and get_ident() in _users(pointer):
        raise RuntimeError("an array cannot be closed by its own progress function; raise to cancel")


def withdraw(pointer: Pointer) -> int | None:
    """Makes it NULL, waits for the calls that use it, and returns the address that it had."""
    address, pointer.value = pointer.value, None
    # Not for this thread's own: a signal handler runs just before or after the library's code.
    while _running and _users(pointer) - {get_ident()}:
        time.sleep(0.001)
    return address
