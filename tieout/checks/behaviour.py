from tieout.checks.outcome import Check

CHECKS: tuple[Check, ...] = ()
