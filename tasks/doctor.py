"""Step 1: is the cell ready? If not, it stops before any money is spent."""

from prefect import task
from prefect.cache_policies import NO_CACHE

from tieout.evidence.events import Diagnosis
from tieout.study.doctor import diagnose
from tieout.study.recording import needs_live_call
from tieout.tasks.cell import Cell


@task(cache_policy=NO_CACHE, task_run_name="doctor {cell.name}")
def doctor(cell: Cell) -> tuple[Diagnosis, ...]:
    pins = cell.store.pins()
    unfinished = {name: job for name, job in cell.jobs.items() if pins[name].state != "closed"}
    live = any(needs_live_call(job, cell.store.folder / name) for name, job in unfinished.items())
    result = diagnose(next(iter(cell.jobs.values())), live=live)
    cell.keep("doctor", result)
    return result
