"""The `rollbook` command: its list of commands, and how failure reaches the user."""

import gc
import io
import os
import sys
from collections.abc import Sequence

import click

from rollbook.cli import options, terminal
from rollbook.cli.commands import auditing, lines, mending, playing, reading, research, sharing
from rollbook.domain.errors import InDoubt, RollbookError

SECTIONS: dict[str, Sequence[click.Command]] = {
    "Playing": playing.COMMANDS,
    "Reading": reading.COMMANDS,
    "Checking and erasing": auditing.COMMANDS,
    "Mending": mending.COMMANDS,
    "Sharing": sharing.COMMANDS,
    "Research": research.COMMANDS,
    "Play lines, one at a time": lines.COMMANDS,
}
_INTERRUPTED, _BROKEN_PIPE = 130, 141


def _abandon_stdout() -> None:
    """Python would otherwise try it again as it exits, and complain in its own words."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


class Sectioned(click.Group):
    def invoke(self, ctx: click.Context) -> object:
        try:
            status = super().invoke(ctx)
            sys.stdout.flush()
        except BrokenPipeError:
            # Left to click this would be status 1, which says that the command was refused.
            _abandon_stdout()
            return _BROKEN_PIPE
        return status

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, commands in SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl([(c.name or "", c.get_short_help_str(64)) for c in commands])


@click.group("rollbook", cls=Sectioned, params=list(options.book_options(hidden=False)))
@click.version_option(package_name="rollbook")
def rollbook() -> None:
    """Record, replay and audit games of Push and Aurora.

    \b
      rollbook demo
      rollbook play
    """


for _command in (command for commands in SECTIONS.values() for command in commands):
    _command.params += options.book_options(hidden=True)
    rollbook.add_command(_command)


def run(arguments: Sequence[str] | None = None) -> int:
    """Run a command, and give its exit status."""
    try:
        status = rollbook.main(arguments, "rollbook", standalone_mode=False)
    except click.exceptions.NoArgsIsHelpError as bare:
        bare.show()
        return bare.exit_code
    except click.UsageError as error:
        terminal.complain(error.format_message().splitlines())
        terminal.note(f"Try '{error.ctx.command_path if error.ctx else 'rollbook'} --help'.")
        return error.exit_code
    except RollbookError as error:
        terminal.complain(error.lines)
        return 3 if isinstance(error, InDoubt) else 1
    except (click.Abort, KeyboardInterrupt):
        terminal.note("Interrupted. Whatever was shown as recorded is safe.")
        return _INTERRUPTED
    except MemoryError:
        terminal.complain(["There is not enough memory for that."])
        return 1
    except OSError as error:
        _abandon_stdout()
        terminal.complain([": ".join(map(str, filter(None, (error.filename, error.strerror))))])
        return 1
    return status if isinstance(status, int) else 0


def main() -> None:
    sys.stdin = sys.stdin or io.TextIOWrapper(io.BytesIO())
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    # Imports and replays make many objects and few cycles, so frequent collection finds nothing.
    gc.set_threshold(100_000, 50, 100)
    status = run()
    gc.freeze()
    sys.exit(status)
