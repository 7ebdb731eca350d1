"""Holds Ctrl-C back until the library has returned. Python would raise it in a callback, and lose it."""

import signal
import threading


class Interrupt:
    """In its with block, a first Ctrl-C only sets `pending`, and is raised at the end. A second is not held.

    A handler of the program's own is left alone.
    """

    def __enter__(self) -> "Interrupt":
        self.pending = False
        in_main_thread = threading.current_thread() is threading.main_thread()
        self._holds = in_main_thread and signal.getsignal(signal.SIGINT) is signal.default_int_handler
        if self._holds:
            signal.signal(signal.SIGINT, self._note)
        return self

    def _note(self, *_: object) -> None:
        self.pending = True
        signal.signal(signal.SIGINT, signal.default_int_handler)

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        if self._holds:
            signal.signal(signal.SIGINT, signal.default_int_handler)
        if self.pending and kind is not KeyboardInterrupt:
            raise KeyboardInterrupt
