"""Record trading agents, and tie each of their claims to the evidence."""
