"""The command line. Each command imports the library only when it runs, which keeps --help quick."""

import os
import sys
from typing import Annotated

import typer

from .. import __version__
from ..errors import UsageError, printable
from . import check, compare, export, fit, listing, new, report, run, show

app = typer.Typer(
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    no_args_is_help=True,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command()(run.run)
app.command("list")(listing.listing)
for command in (show.show, new.new, check.check, fit.fit, report.report, compare.compare, export.export):
    app.command()(command)


@app.callback(invoke_without_command=True)
def _start(version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False) -> None:
    """Find the fastest least-squares solver that is still right."""
    if version:
        print("lsqbench", __version__)
        raise typer.Exit


def _sentence(error: Exception) -> str:
    return str(error) if isinstance(error, UsageError) else f"{str(error).rstrip('.') or 'out of memory'}."


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="replace")  # type: ignore[union-attr]
    try:
        status = app(prog_name="lsqbench", standalone_mode=False)
        sys.stdout.flush()
        sys.exit(status)
    except BrokenPipeError:  # the reader has gone, as with `| head`; every file is written by now
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(0)
    except (UsageError, OSError, MemoryError) as error:
        message = " ".join([_sentence(error), *getattr(error, "__notes__", ())])
        print("lsqbench:", printable(message), file=sys.stderr)
    except typer.TyperException as error:
        print(error.format_message() if len(sys.argv) == 1 else f"lsqbench: {error.format_message()}", file=sys.stderr)
    sys.exit(2)
