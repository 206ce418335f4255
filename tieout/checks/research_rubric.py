"""Thresholds of the research checks."""

from tieout.evidence.settings import Settings


class ResearchRubric(Settings, omit_defaults=False):
    pass
