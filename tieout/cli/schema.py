"""tieout schema"""

from typing import Annotated

import typer

from tieout.cli.output import print_json


def schema(name: Annotated[str, typer.Argument(metavar="NAME", help="Such as round, params or gates.")]) -> None:
    """Print the JSON Schema of the rounds format, a contract or a configuration file."""
    from tieout.study.schemas import schema_of

    print_json(schema_of(name))
