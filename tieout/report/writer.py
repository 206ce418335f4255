"""Everything that `tieout report` and the `report` stage write."""

from pathlib import Path

from tieout.analysis.scores import Audit
from tieout.evidence.text import markdown
from tieout.importers.corpus import Corpus
from tieout.report.folder import publish
from tieout.report.headlines import metrics
from tieout.report.sections import SCRIPTED_NOTE, Section, sections
from tieout.report.tables import tables


def write_report(audit: Audit, corpus: Corpus, scores_folder: Path, out: Path, verdict: object = None) -> None:
    parts = sections(audit)
    files: dict[str, bytes | str] = {"metrics.json": metrics(parts)}
    for section in parts:
        files |= _table_files(section)
    publish(out, files)


def _table_files(section: Section) -> dict[str, str]:
    folder, built = f"tables/{section.name}", tables(section)
    heading = [f"# {markdown(section.title)}\n", *([f"{SCRIPTED_NOTE}\n"] if section.scripted else [])]
    return {
        f"{folder}/README.md": "\n".join([*heading, *(table.markdown() for table in built)]),
        **{f"{folder}/{table.name}.csv": table.csv() for table in built},
        **{f"{folder}/{table.name}.tex": table.latex() for table in built},
    }
