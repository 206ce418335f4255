"""tieout stage: the steps of dvc.yaml. The `record` step is `tieout run`."""

from pathlib import Path

import typer

from tieout.cli.output import COULD_NOT, complain, note, say

SCORES, REPORTS = Path("data/scores"), Path("reports")

app = typer.Typer(help="The steps that `dvc repro` runs in a study.", no_args_is_help=True, rich_markup_mode=None)


@app.command()
def sources() -> None:
    """Check params.yaml, and fix the digest of every input."""
    from tieout.study.params import load_study
    from tieout.study.sources import fix_sources

    for file in fix_sources(load_study()):
        note(f"warning: DVC will not notice a change in {file}; add it to the deps of `sources` in dvc.yaml")


@app.command()
def corpus() -> None:
    """Fix the digest of everything that will be judged."""
    from tieout.study.params import load_study
    from tieout.study.sources import fix_corpus

    fix_corpus(load_study())


@app.command()
def score() -> None:
    """Judge the corpus by the study's rubric."""
    from tieout.checks.rubric import load_rubric
    from tieout.flows.scoring import score_corpus
    from tieout.importers.corpus import open_corpus
    from tieout.study.params import load_params

    result = score_corpus(open_corpus(Path()), load_rubric(), SCORES, load_params().cluster)
    passed, failed, unscorable = (result.total(verdict) for verdict in ("pass", "fail", "unscorable"))
    say(f"{len(result.scores):,} episodes: {passed:,} passed, {failed:,} failed, {unscorable:,} unscorable")
    for problem in result.problems[:20]:
        (complain if problem.broken else note)(problem)
    if result.broken:
        raise typer.Exit(COULD_NOT)
