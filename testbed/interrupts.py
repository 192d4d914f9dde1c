"""Ctrl-C, SIGTERM and a closed terminal all end a run alike: between writes, and with time to clean up."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from math import inf
from time import monotonic

_CLEAN_UP_S = 3.0
"""Further signals are ignored for this long."""


class _State(threading.local):
    """For each thread, since only the main one is ever interrupted."""

    holding = 0
    pending = False


_state = _State()


@contextmanager
def interruptible() -> Iterator[None]:
    """These signals raise KeyboardInterrupt, unless the program handles or ignores them itself."""
    last_s = -inf

    def interrupt(*_: object) -> None:
        nonlocal last_s
        if monotonic() - last_s > _CLEAN_UP_S:
            last_s = monotonic()
            if not _state.holding:
                raise KeyboardInterrupt
            _state.pending = True

    main = threading.current_thread() is threading.main_thread()
    numbers = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP) if main else ()
    defaults = (signal.SIG_DFL, signal.default_int_handler)
    before = {number: signal.signal(number, interrupt) for number in numbers if signal.getsignal(number) in defaults}
    try:
        yield
    except Exception:
        if last_s > -inf:  # an interrupted import of an extension comes out as an ImportError
            raise KeyboardInterrupt from None
        raise
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


@contextmanager
def undisturbed() -> Iterator[None]:
    """An interruption waits until this block ends."""
    _state.holding += 1
    try:
        yield
    finally:
        _state.holding -= 1
        if _state.pending and not _state.holding:
            _state.pending = False
            raise KeyboardInterrupt
