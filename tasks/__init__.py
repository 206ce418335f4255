"""Prefect tasks, one for each step."""

from tieout.evidence.network import stay_offline

stay_offline()
