"""`NAME:knob=value,...`, the one way to ask for a solver or a dataset."""

import os
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from msgspec import Struct

from ..errors import UsageError, shareable

# A comma ends a value only where another knob follows, so a value may be a path.
KNOB = re.compile(r"\s*([A-Za-z_]\w*)\s*=\s*(\S.*?)\s*(?:,(?=\s*[A-Za-z_]\w*\s*=)|,?$)")
WORDS = {"true": True, "false": False, "none": None}


class Spec(Struct, frozen=True, omit_defaults=True):
    location: str = ""  # a registered name or a path; empty for a function or for data in memory
    knobs: dict[str, str] = {}
    alias: str = ""  # a name of the user's choice

    @property
    def knob_text(self) -> str:
        return shareable(",".join(f"{name}={value}" for name, value in sorted(self.knobs.items())))

    @property
    def arguments(self) -> dict[str, Any]:
        return {name: _value(text) for name, text in self.knobs.items()}


def parse(given: str | os.PathLike[str]) -> Spec:
    text = os.fspath(given)
    if ":" not in text or os.path.lexists(Path(text).expanduser()):
        return Spec(text)
    location, _, rest = text.partition(":")
    if KNOB.sub("", rest):
        raise UsageError(f'cannot read the knobs "{rest}". Write {location}:knob=value,knob=value.')
    return Spec(location, dict(KNOB.findall(rest)))


def as_knobs(arguments: dict[str, Any]) -> dict[str, str] | None:
    """Keyword arguments as they would be typed, or None if some cannot be."""
    knobs = {name: _text(value) for name, value in arguments.items()}
    is_simple = all(isinstance(value, int | float | str | None) for value in arguments.values())
    return knobs if is_simple and Spec(knobs=knobs).arguments == arguments else None


def _value(text: str) -> Any:
    for kind in (int, float):
        with suppress(ValueError):
            return kind(text)
    return WORDS.get(text.lower(), text)


def _text(value: Any) -> str:
    if isinstance(value, float) and 0 < abs(value) < 0.01 and float(short := f"{value:.0e}") == value:
        return short.replace("e-0", "e-")
    return str(value)
