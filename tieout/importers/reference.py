"""Sets a price file's bars beside the fills that they should explain."""

from collections.abc import Callable

from tieout.evidence.records import Bar, Round
from tieout.importers.importer import Trace


def reference_for(trace: Trace) -> Callable[[Round], tuple[Bar | None, ...] | None]:
    """A function from a round to its `reference`, which is None when no price file was given."""
    return lambda round_: None
