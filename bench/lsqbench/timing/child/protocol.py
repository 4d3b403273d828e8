"""Every message between the runner and a worker. A request's type says what its reply is.

Messages hold only plain values, as the two ends may have different versions of Python and NumPy.
"""

from __future__ import annotations

import io
import pickle
import struct
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

Reply = TypeVar("Reply")
HEADER = struct.Struct("<Q")  # the length of the message that follows


class Request(Generic[Reply]):
    pass


@dataclass
class Failed:
    """May come in reply to any request."""

    status: str
    message: str
    trace: str = ""


@dataclass
class Code:
    """A file, a package's entry point, or a pickled function if there is no path."""

    path: str
    text: bytes
    entry: str = ""
    helpers: tuple[str, ...] = ()
    search_path: tuple[str, ...] = ()


@dataclass
class Array:
    shape: tuple[int, ...]
    dtype: str
    strides: tuple[int, ...]
    offset: int


@dataclass
class Layout:
    """Where a problem's arrays lie in the file that comes with the message."""

    size: int
    arrays: dict[str, Array]
    shape: tuple[int, int]
    fit_intercept: bool
    alpha: float


@dataclass
class Loaded:
    seconds: float
    device: str
    keywords: tuple[str, ...]  # those that `solve` takes
    accepts: tuple[str, ...]


@dataclass
class Load(Request[Loaded]):
    code: Code


@dataclass
class Hold(Request[None]):
    case: int
    layout: Layout
    rehearsal: int  # the most bytes to use and free before a call


@dataclass
class Release(Request[None]):
    case: int


@dataclass
class Cell:
    """A variant of the worker's solver, in a case that it holds."""

    case: int
    variant: str
    knobs: dict[str, Any]


@dataclass
class Timing:
    seconds: float  # the mean call of a loop
    calls: int
    pulse: float  # around its calmest stretches
    waited: float  # the time that the worker's threads spent waiting for a core, as a share of the loop's
    computed: float  # the time that they spent on a core, likewise


@dataclass
class Called:
    answers: list[bytes]  # float64; those that the runner has yet to judge
    timing: Timing
    peak_bytes: int | None
    warning: str
    loaded_code: bool  # the call imported or compiled


@dataclass
class Call(Request[Called]):
    """One call, watched for warnings and for its memory."""

    cell: Cell


@dataclass
class Looped:
    answers: list[bytes]
    timing: Timing
    resident_seconds: float | None


@dataclass
class Loop(Request[Looped]):
    """One sample: a loop of about `length` seconds, of calls that are expected to take `seconds` each."""

    cell: Cell
    seconds: float
    length: float


@dataclass
class Weighed:
    answers: list[bytes]
    peak_bytes: int | None
    device_bytes: int | None


@dataclass
class Weigh(Request[Weighed]):
    """The memory of a warm call."""

    cell: Cell
    trace: bool


@dataclass
class IsStale(Request[bool]):
    cell: Cell


@dataclass
class ThreadPool:
    library: str
    kernel: str
    threads: int


@dataclass
class Described:
    libraries: dict[str, str]
    pools: list[ThreadPool]


@dataclass
class Describe(Request[Described]):
    pass


@dataclass
class Recipe:
    """A dataset file, and what to ask of it."""

    code: Code
    name: str
    knobs: dict[str, str]
    predictors: tuple[str, ...]
    features: int
    seed: int


@dataclass
class Shape:
    rows: int  # at the dataset's own size
    asked_features: int
    features: int
    dtype: str
    bytes_per_row: float
    alpha: float
    weighted: bool
    targets: int
    sparse: bool
    fit_intercept: bool


@dataclass
class Import(Request[None]):
    """Runs a dataset's file, so that its libraries are loaded before any time limit applies."""

    recipe: Recipe


@dataclass
class Preview(Request[Shape]):
    """What the dataset's problems are like, from a small one of at most this many rows."""

    recipe: Recipe
    rows: int


@dataclass
class Made:
    layout: Layout
    predictors: tuple[str, ...]
    resampled: bool
    hard: bool


@dataclass
class Make(Request[Made]):
    """Writes a problem into the file that comes with the message."""

    recipe: Recipe
    rows: int


def encode(message: object) -> bytes:
    payload = pickle.dumps(message, protocol=4)
    return HEADER.pack(len(payload)) + payload


def decode(payload: bytes) -> Any:
    return _Unpickler(io.BytesIO(payload)).load()


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        """The two ends know this module by different names, and no other class may travel."""
        return globals()[name]
