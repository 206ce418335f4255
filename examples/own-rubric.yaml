extends: default
checks: ["examples/own_check.py:CHECK"]
