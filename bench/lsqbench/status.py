"""What became of a cell. Workers use this too, so it needs only Python 3.9."""

from enum import Enum


class Status(str, Enum):
    OK = "ok"
    INACCURATE = "inaccurate"
    WRONG = "wrong"
    MUTATED_INPUT = "mutated_input"
    ERROR = "error"
    CRASHED = "crashed"
    TIMEOUT = "timeout"
    OUT_OF_MEMORY = "out_of_memory"
    SKIPPED = "skipped"
    UNAVAILABLE = "unavailable"
    UNSUPPORTED = "unsupported"

    def __str__(self) -> str:
        return str(self.value)

    @property
    def is_incorrect(self) -> bool:
        """It answered, and the answer is not right."""
        return self in (Status.INACCURATE, Status.WRONG)

    @property
    def ran(self) -> bool:
        """A cell that did not run counts neither for its solver nor against it."""
        return self not in (Status.SKIPPED, Status.UNAVAILABLE, Status.UNSUPPORTED)

    @property
    def failed(self) -> bool:
        """It ran, and gave no answer that can be judged."""
        return self.ran and self is not Status.OK and not self.is_incorrect

    @property
    def badness(self) -> int:
        return {Status.OK: 0, Status.INACCURATE: 1}.get(self, 2)
