"""An action is a method that a click, a key or a line of code may run."""

import threading
from collections.abc import Callable
from functools import wraps
from typing import Concatenate, NamedTuple, ParamSpec, Protocol, TypeVar

# Cells, clicks and background jobs run on different threads.
ONE_AT_A_TIME = threading.RLock()


class Upload(NamedTuple):
    name: str
    content: bytes


class Drawn(Protocol):
    def redraw(self) -> None: ...


Owner = TypeVar("Owner", bound=Drawn)
Arguments = ParamSpec("Arguments")


def action(
    method: Callable[Concatenate[Owner, Arguments], None],
) -> Callable[Concatenate[Owner, Arguments], None]:
    """Let the screen call `method`, and redraw after it. It catches nothing."""

    @wraps(method)
    def run(self: Owner, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> None:
        with ONE_AT_A_TIME:
            try:
                method(self, *args, **kwargs)
            finally:
                self.redraw()

    run.is_action = True  # type: ignore[attr-defined]
    return run
