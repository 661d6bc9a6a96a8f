"""The line in which clicks wait to be answered.

Python runs one thread at a time. A hundred runs that share it all finish last, and starve the
thread that sends their answers. In a line, each is done as soon as those before it are.
"""

import threading
from collections import deque
from dataclasses import dataclass, field
from time import monotonic, sleep

TURN_SECONDS = 0.05  # after this, the next run starts beside a slow one
_SENDING_SECONDS = 0.001  # between two turns, for the thread that sends the answers


@dataclass(eq=False)
class Turn:
    visit: str  # its id
    called: threading.Event = field(default_factory=threading.Event)
    began: float = 0.0


class Line:
    def __init__(self) -> None:
        self._turns: list[Turn] = []  # the first is under way
        self._latest: deque[Turn] = deque(maxlen=8)  # that have begun
        self._lock = threading.Lock()

    def join(self, visit: str, at_front: bool = False) -> Turn:
        """Wait for a turn, and return it."""
        turn = Turn(visit)
        with self._lock:
            self._turns.insert(1 if at_front else len(self._turns), turn)
            ahead = self._turns.index(turn)
            if not ahead:
                self._call_next()
        while not turn.called.wait(TURN_SECONDS * min(ahead, 10)):
            with self._lock:
                if not turn.called.is_set():
                    ahead = self._turns.index(turn)
                    if monotonic() > self._turns[0].began + TURN_SECONDS:
                        del self._turns[0]
                        self._call_next()
        return turn

    def leave(self, turn: Turn) -> None:
        """End a turn, if it has not run out."""
        if len(self._turns) > 1:
            sleep(_SENDING_SECONDS)
        with self._lock:
            if self._turns and self._turns[0] is turn:
                del self._turns[0]
                self._call_next()

    def has_others(self, visit: str, seconds: float) -> bool:
        """Whether another visitor is in the line, or has had a turn within the last `seconds`."""
        with self._lock:
            recent = (turn for turn in self._latest if turn.began > monotonic() - seconds)
            return any(turn.visit != visit for turn in (*self._turns, *recent))

    def _call_next(self) -> None:
        if self._turns:
            self._latest.append(first := self._turns[0])
            first.began = monotonic()
            first.called.set()


LINE = Line()
