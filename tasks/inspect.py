"""Step 3: set down what each episode will be shown."""

from prefect import task
from prefect.cache_policies import NO_CACHE

from tieout.tasks.cell import Cell


@task(cache_policy=NO_CACHE, task_run_name="inspect {cell.name}")
def inspect(cell: Cell) -> None:
    one_of_each = {(job.plan.labels.variant or job.plan.labels.scenario): job for job in cell.jobs.values()}
    cell.keep("inspect", {scenario: job.inspect() for scenario, job in one_of_each.items()})
