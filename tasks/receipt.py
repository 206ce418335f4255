"""Step 5: state what each episode did, from its journal alone."""

from prefect import task
from prefect.cache_policies import NO_CACHE

from tieout.evidence.receipts import EpisodeReceipt, write_receipt
from tieout.tasks.cell import Cell


@task(cache_policy=NO_CACHE, task_run_name="receipt {cell.name}")
def receipt(cell: Cell) -> list[EpisodeReceipt]:
    pins = cell.store.pins()
    return [write_receipt(cell.store.folder / name) for name in cell.jobs if pins[name].sha256]
