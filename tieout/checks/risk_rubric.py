"""Thresholds of the risk checks."""

from tieout.evidence.settings import Settings


class RiskRubric(Settings, omit_defaults=False):
    pass
