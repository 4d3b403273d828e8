"""The one error that users are meant to see, and the wording of messages. Workers use this too (Python 3.9)."""

import difflib
import re
from collections.abc import Iterable
from pathlib import Path

# More names than this no longer read as one line.
MOST_NAMES_LISTED = 25
# The folders of an absolute path, or of one that climbs out of the project. A folder's name may hold spaces.
FOLDERS = re.compile(r"""(?<![\w.)\]/])(?:file://|~|\.\.)?/(?:[^\s/'"]+(?: [^\s/'"]+){0,3}/)+""")


class UsageError(ValueError):
    """Bad usage or input. The message names the thing, the cause and the next step."""


def printable(text: str) -> str:
    """Without the control characters that a terminal would obey."""
    return "".join(character if character.isprintable() else " " for character in text)


def shareable(text: str) -> str:
    """Fit for a run's folder: one printable line, in which files are named without their folders."""
    home = re.compile(re.escape(str(Path.home())) + r"(?![\w/])")
    return " ".join(FOLDERS.sub("", home.sub("~", printable(text))).split())


def listed(names: Iterable[str]) -> str:
    names = list(names)
    return ", ".join(names[:MOST_NAMES_LISTED]) + (", ..." if len(names) > MOST_NAMES_LISTED else "")


def unknown(kind: str, name: str, known: Iterable[str]) -> UsageError:
    """The error for a name that does not exist, with the nearest one that does."""
    names = list(known)
    if nearest := difflib.get_close_matches(name, names, n=1):
        return UsageError(f'unknown {kind} "{name}". Did you mean "{nearest[0]}"?')
    return UsageError(f'unknown {kind} "{name}". ' + (f"Choose from: {listed(names)}." if names else "There are none."))
