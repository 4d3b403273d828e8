"""The command line. Each command imports the library only when it runs, which keeps --help quick."""

import sys

import typer

from ..errors import UsageError, printable
from . import check, compare, export, fit, listing, new, report, run

app = typer.Typer(
    help="Find the fastest least-squares solver that is still right.",
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    no_args_is_help=True,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command()(run.run)
app.command("list")(listing.listing)
for command in (new.new, check.check, fit.fit, report.report, compare.compare, export.export):
    app.command()(command)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="replace")  # type: ignore[union-attr]
    try:
        sys.exit(app(prog_name="lsqbench", standalone_mode=False))
    except (UsageError, OSError, MemoryError) as error:
        message = " ".join([str(error) or "out of memory.", *getattr(error, "__notes__", ())])
        print("lsqbench:", printable(message), file=sys.stderr)
    except typer.TyperException as error:
        print(
            error.format_message() if len(sys.argv) == 1 else f"lsqbench: {error.format_message()}",
            file=sys.stderr,
        )
    sys.exit(2)
