"""From outcomes to rates, comparisons and gates."""
