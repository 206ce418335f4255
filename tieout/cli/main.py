"""The `tieout` command."""

import gc
import io
import os
import sys
from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperOption

from tieout.base.errors import TieoutError
from tieout.base.progress import LISTENER
from tieout.cli.output import COULD_NOT, INTERRUPTED, complain
from tieout.cli.progress_bar import ProgressBar

# Each is a function, or a group of them, of that name in a module of that name.
COMMANDS = {
    "init": "Make a new study, ready for `dvc repro`.",
    "doctor": "Say whether the study's routes, or one model, are ready to be recorded. Free without --live.",
    "run": "Record the matrix in params.yaml, or one model. The same command resumes.",
    "audit": "Judge recorded or imported evidence. Calls no model.",
    "show": "Print one round: its prompt, reasoning, reply, orders, fills and verdicts.",
    "explain": "Say what a check means, and what a pass does not establish.",
    "map": "Draft a mapping file for a JSON log in a layout that `audit` does not know.",
    "verify": "Check that digests, hash chains and receipts are intact. This finds damage and edits, not forgery.",
    "receipt": "Say what one episode did, from its journal alone.",
    "risk": "Drill an agent for strategy drift, cost, drawdown and faults. Without --agent, the shipped cohort.",
    "backtest": "Screen a long price rule against a prediction market's history.",
    "compare": "Compare two candidates, scenario by scenario. To block on a regression, use `gate --baseline`.",
    "gate": "Promote a candidate or not. Exits 0 only if every gate passes. A study's `gate` gives the defaults.",
    "report": "Write one HTML page, and a paper's tables and figures. Calls no model, and blocks nothing.",
    "schema": "Print the JSON Schema of the rounds format, a contract or a configuration file.",
    "selftest": "Plant known faults in clean episodes, and count how many the auditor catches. Calls no model.",
    "snapshot": "Freeze a venue's open markets, books and price histories, for the research suite and for backtests.",
    "market": "Work with price files.",
    "stage": "The steps that `dvc repro` runs in a study.",
}


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(version("tieout"))
        raise typer.Exit


def tieout(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Record trading agents, and tie each of their claims to the evidence.

    Exit codes: 0 done or passed; 1 a check or gate failed; 2 the command could not do its job; 3 inconclusive.
    """


class _Judging(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Of an option that is given twice, the first would be dropped without a word."""
        given = [word.partition("=")[0] for word in args]
        for option in (each for each in self.params if isinstance(each, TyperOption)):
            if not (option.multiple or option.is_flag) and sum(map(given.count, option.opts)) > 1:
                raise TieoutError(f"{option.opts[0]}: is given more than once, and takes one value")
        return super().parse_args(ctx, args)


def _app(asked: list[str]) -> typer.Typer:
    """Only the command that was asked for is imported, so that `--help` is quick and an audit loads no agent."""
    app = typer.Typer(
        callback=tieout,
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    for name, summary in COMMANDS.items():
        command = getattr(import_module(f"tieout.cli.{name}"), name) if name in asked else lambda: None
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name, help=summary)
        else:
            app.command(name, help=summary, cls=_Judging if name in ("audit", "compare", "gate") else None)(command)
    return app


def main() -> None:
    gc.set_threshold(50_000)  # little here makes cycles, and looking for them is a fifth of the time to start
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # JSON is UTF-8 whatever the locale, and so are recorded replies
    if sys.stderr.isatty():
        LISTENER.set(ProgressBar())
    try:
        _app([word for word in sys.argv[1:] if not word.startswith("-")][:1])()
    except SystemExit as stop:
        if stop.code == INTERRUPTED:
            os._exit(INTERRUPTED)  # past the threads that wait on a provider: each line was flushed as it was written
        raise
    except TieoutError as error:
        complain(error)
        sys.exit(COULD_NOT)
    except OSError as error:
        complain(f"{error.filename}: {error.strerror}" if error.filename else error)
        sys.exit(COULD_NOT)
    except Exception:
        # Python would exit with 1, which here means that a check failed.
        sys.excepthook(*sys.exc_info())
        sys.exit(COULD_NOT)
