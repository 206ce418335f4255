"""Is all the evidence for a candidate there, intact, and under its own name?"""

import re
from collections.abc import Iterator, Sequence, Set

from tieout.analysis.candidates import Candidate
from tieout.analysis.readings import Ruling
from tieout.analysis.scores import Audit, Score
from tieout.evidence.suites import traits

Place = tuple[str, str]  # a suite and an environment
_OF_THE_BOOKS = ("ledger.", "broker.", "price.")


def admit(audit: Audit, ours: Candidate, read: Set[Place]) -> Ruling:
    """Of the whole corpus: an episode that cannot be read cannot be shown to be another candidate's."""
    if audit.broken:
        first = next((f": {problem}" for problem in audit.problems if problem.broken), "")
        return "error", f"{audit.broken:,} of the lines or files could not be used{first}"
    scores = [score for cell in ours.cells for score in cell.scores]
    gaps = [*_unconfirmed(audit), *_of_other_agents(scores), *_strays(audit, scores, read)]
    gaps += [] if read else ["no threshold applies to any of the candidate's episodes"]
    if gaps:
        return "inconclusive", gaps[0] + (f" (and {len(gaps) - 1:,} more)" if gaps[1:] else "")
    journals = sum(bool(score.provenance) for score in audit.scores)
    return "pass", f"{len(audit.scores):,} episodes read, of which {journals:,} are pinned journals"


def _unconfirmed(audit: Audit) -> Iterator[str]:
    yield from map(str, audit.problems)
    for file, journal in ((score.source.file, score.provenance) for score in audit.scores if score.provenance):
        if not journal.complete:
            yield from () if audit.problems else [f"{file}: this episode is not closed"]
        elif not journal.pinned:
            yield f"{file}: no manifest pins its digest"
        elif not journal.receipted:
            yield f"{file}: its receipt is missing or wrong"
        elif not journal.replayed:
            yield f"{file}: the last run could not reproduce it; restore the prices that it was recorded with"


def _strays(audit: Audit, ours: Sequence[Score], read: Set[Place]) -> Iterator[str]:
    """Imported rounds that a label keeps from the thresholds, though they are plainly the candidate's."""
    routes = {score.labels.route for score in ours}
    judged = {_account(score) for score in ours if (score.labels.suite, score.labels.environment) in read}
    cells, spellings = {score.labels.cell for score in ours}, set(map(_folded, routes))
    suites, places = {suite for suite, _ in read}, {tuple(map(_folded, place)) for place in read}
    for score in (score for score in audit.scores if score.rounds and not score.provenance):
        labels, continues = score.labels, _account(score) in judged
        rounds = f"{score.source}: {score.rounds:,} rounds"
        if labels.cell in cells:
            alike = (_folded(labels.suite), _folded(labels.environment)) in places
            elsewhere = labels.suite not in suites and (continues or not traits(labels.suite).module)
            if (labels.suite, labels.environment) not in read and (alike or elsewhere):
                place = f"the suite {labels.suite} and the environment {labels.environment}"
                yield f"{rounds} of the candidate are not judged, as they have {place}; mend their labels"
        elif labels.route not in routes and (
            _folded(labels.route) in spellings or (continues and labels.route == "default")
        ):
            yield f"{rounds} are not judged, as their route is written {labels.route}; mend their labels"
        elif continues and any(
            each.verdict == "fail" and each.check.startswith(_OF_THE_BOOKS) for each in score.counts
        ):
            yield f"{rounds} of {labels.route} break the ledger of an account that the candidate trades in too"


def rounds_beside(audit: Audit, ours: Candidate) -> int:
    """In the candidate's imported accounts, but under another route or prompt."""
    cells = {(cell.suite, cell.environment, cell.route, cell.prompt) for cell in ours.cells}
    accounts = {_account(score) for cell in ours.cells for score in cell.scores if not score.provenance}
    return sum(score.rounds for score in audit.scores if score.labels.cell not in cells and _account(score) in accounts)


def _account(score: Score) -> object:
    return score.account, score.labels.repeat, score.labels.drill, score.labels.variant


def _folded(label: str) -> str:
    return re.sub(r"[\s_-]", "", label.casefold())


def _of_other_agents(scores: list[Score]) -> Iterator[str]:
    """Evidence under the candidate's name that an earlier version of it earned."""
    played = [(score, score.basis) for score in scores if score.basis and not traits(score.labels.suite).judges]
    first: dict[str, tuple[str, str]] = {}
    for score, basis in played:
        agent, file = first.setdefault(basis.entry, (basis.agent, score.source.file))
        if agent != basis.agent:
            yield f"{score.source.file}: {score.labels.route} is another agent here than in {file}; record both anew"
    journals = {score.provenance.sha256 for score, _ in played if score.provenance}
    episodes = {_episode(score) for score, _ in played}
    for score in scores:
        if score.basis and score.basis.judged and score.basis.judged not in journals and _episode(score) in episodes:
            yield f"{score.source.file}: these labels are of an earlier recording; run the judge again"


def _episode(score: Score) -> object:
    """The same for a judge's labels as for what they are of: it adds its name to the environment, after a comma."""
    labels = score.labels
    return labels.environment.partition(",")[0], labels.prompt, labels.scenario, labels.repeat
