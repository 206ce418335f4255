"""Step 2: freeze the cell's episodes, and estimate their calls and cost."""

from prefect import task
from prefect.cache_policies import NO_CACHE

from tieout.study.estimate import Estimate, estimate
from tieout.tasks.cell import Cell


@task(cache_policy=NO_CACHE, task_run_name="plan {cell.name}")
def plan(cell: Cell) -> Estimate:
    expected = estimate(cell.jobs, cell.store)
    cell.keep("plan", {"estimate": expected, "episodes": {name: job.plan for name, job in cell.jobs.items()}})
    return expected
