"""The one error that users are meant to see, and the wording of messages."""

import difflib
from collections.abc import Iterable

# More names than this no longer read as one line.
MOST_NAMES_LISTED = 25


class UsageError(ValueError):
    """Bad usage or input. The message names the thing, the cause and the next step."""


def printable(text: str) -> str:
    """Without the control characters that a terminal would obey."""
    return "".join(character if character.isprintable() else " " for character in text)


def unknown(kind: str, name: str, known: Iterable[str]) -> UsageError:
    """The error for a name that does not exist, with the nearest one that does."""
    names = list(known)
    if nearest := difflib.get_close_matches(name, names, n=1):
        return UsageError(f'unknown {kind} "{name}". Did you mean "{nearest[0]}"?')
    listed = ", ".join(names[:MOST_NAMES_LISTED]) + (", ..." if len(names) > MOST_NAMES_LISTED else "")
    return UsageError(f'unknown {kind} "{name}". ' + (f"Choose from: {listed}." if names else "There are none."))
