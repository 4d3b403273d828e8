"""Keeps the paths of a run's files out of its folder, which is for sharing, and in the user's own cache."""

import hashlib
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote, unquote_to_bytes

import msgspec
from msgspec.structs import replace

from ..catalog.specs import Spec
from ..errors import shareable
from ..store.records import Manifest, Settings


def hidden(manifest: Manifest) -> Manifest:
    """The manifest with paths relative to the project, and with only the names of files outside it."""
    with suppress(OSError):
        _file(manifest).parent.mkdir(parents=True, exist_ok=True)
        _file(manifest).write_bytes(msgspec.json.encode(_mapped(manifest.settings, _escaped)))
    return replace(manifest, settings=_mapped(manifest.settings, _shortened))


def recalled(manifest: Manifest) -> Settings:
    """The settings with their whole paths where this user made the run; else as they are stored."""
    with suppress(OSError, msgspec.DecodeError):
        return _mapped(msgspec.json.decode(_file(manifest).read_bytes(), type=Settings), _unescaped)
    return manifest.settings


def cache() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "lsqbench")


def _file(manifest: Manifest) -> Path:
    name = hashlib.sha256(f"{manifest.started} {manifest.machine.host}".encode()).hexdigest()[:16]
    return cache() / "runs" / f"{name}.json"


def _mapped(settings: Settings, change: Callable[[str], str]) -> Settings:
    def changed(spec: Spec) -> Spec:
        return Spec(change(spec.location), {name: change(text) for name, text in spec.knobs.items()}, spec.alias)

    return replace(
        settings,
        solvers=tuple(map(changed, settings.solvers)),
        datasets=tuple(map(changed, settings.datasets)),
        env={label: change(python) for label, python in settings.env.items()},
    )


def _shortened(text: str) -> str:
    is_inside = Path(text).is_relative_to(Path.cwd()) and Path.cwd() != Path(Path.cwd().anchor)
    return shareable(f"./{Path(text).relative_to(Path.cwd())}" if is_inside else text)


def _escaped(text: str) -> str:
    """A file's name may be any bytes, and JSON holds only Unicode."""
    return quote(os.fsencode(text))


def _unescaped(text: str) -> str:
    return os.fsdecode(unquote_to_bytes(text))
