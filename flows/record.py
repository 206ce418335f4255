"""Records a study's matrix."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from tieout.agents.model import load_litellm
from tieout.flows.server import prefect_server
from tieout.study.estimate import open_budget, priced
from tieout.study.params import Study
from tieout.study.store import Store

if TYPE_CHECKING:
    from tieout.flows.packets import Run


def record(study: Study, store: Store, advance: Callable[[], object] = lambda: None) -> "Run":
    """Whatever is already in a journal is replayed, and only the rest is asked for."""
    with store.locked(), prefect_server() as address:
        store.declare(study.jobs)
        study = priced(study, store)
        budget = open_budget(study, store)
        pins = store.pins()
        if any(job.route.model and pins[name].state != "closed" for name, job in study.jobs.items()):
            load_litellm()  # while the server starts, and before there are threads to contend with

        from tieout.flows.packets import route_limits, run_packets
        from tieout.flows.running import run_flow

        threads = sum(route_limits(study).values()) or 1
        run = run_flow(
            "record", lambda: run_packets(study, store, budget, advance), address(), threads, study.params.cluster
        )
        store.publish()
    return run
