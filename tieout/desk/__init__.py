"""The research suite: tools over a frozen snapshot, permissions and the tool loop."""
