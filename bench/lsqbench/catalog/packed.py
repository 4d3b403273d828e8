"""Unpacks a gzip file, or a zip of one table, into a temporary folder."""

import gzip
import shutil
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..errors import UsageError, listed
from .limits import check_size

CHUNK_BYTES = 2**24
# A gzip file does not say how much it holds. After this much, its ratio so far is taken for the whole file's.
SAMPLE_BYTES = 2**27
NOTES = (".md", ".pdf", ".html", ".names", ".doc", ".docx")


@contextmanager
def opened(path: Path) -> Iterator[Path]:
    """The file itself, if it is not packed."""
    if path.suffix.lower() not in (".gz", ".zip"):
        yield path
        return
    with tempfile.TemporaryDirectory(prefix="lsqbench-") as folder:
        yield (_gunzipped if path.suffix.lower() == ".gz" else _unzipped)(path, Path(folder))


def _gunzipped(path: Path, folder: Path) -> Path:
    with path.open("rb") as raw, gzip.open(raw) as file, (folder / path.stem).open("wb") as out:
        while out.write(file.read(CHUNK_BYTES)):
            check_size(out.tell() * (path.stat().st_size / raw.tell() if out.tell() >= SAMPLE_BYTES else 1))
    return folder / path.stem


def _unzipped(path: Path, folder: Path) -> Path:
    with zipfile.ZipFile(path) as archive:
        members = [member for member in archive.infolist() if not member.is_dir() and not _is_aside(member.filename)]
        if len(members) != 1:
            raise UsageError(
                f"it holds {listed(m.filename for m in members) or 'no table'}. Unpack it, and name one file."
            )
        if members[0].flag_bits & 1:
            raise UsageError("it is locked with a password. Unpack it, and name the file.")
        check_size(members[0].file_size)
        with archive.open(members[0]) as file, (plain := folder / Path(members[0].filename).name).open("wb") as out:
            shutil.copyfileobj(file, out, CHUNK_BYTES)
    return plain


def _is_aside(name: str) -> bool:
    """What archives hold beside their data."""
    file = Path(name.lower())
    return file.name.startswith((".", "readme", "licen", "metadata")) or file.suffix in NOTES
