"""One file a dimension. A check is a plain function from evidence and a rubric to outcomes."""
