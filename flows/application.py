"""What the private Prefect server runs."""

import os
from typing import Any

from prefect.server.api.server import create_app
from prefect.server.database.orm_models import Base
from sqlalchemy import create_engine
from sqlalchemy.schema import CreateIndex, CreateTable


def create() -> Any:
    """Its database is new, so the tables are made as they stand. Migrating to them takes seven seconds."""
    with create_engine(f"sqlite:///{os.environ['PREFECT_HOME']}/prefect.db").begin() as database:
        for table in Base.metadata.tables.values():
            database.execute(CreateTable(table))
            for index in (index for index in table.indexes if index.unique):  # the rest are only for speed
                database.execute(CreateIndex(index, if_not_exists=True))
    return create_app()
