"""The installed commands, as real processes."""

import os
import subprocess
import sys
import time
from pathlib import Path

BIN = Path(sys.executable).parent


def start(*command, cwd=None, **variables):
    environment = os.environ | {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}", "DVC_NO_ANALYTICS": "1", **variables}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "stdin": subprocess.DEVNULL}
    return subprocess.Popen(list(map(str, command)), cwd=cwd, env=environment, text=True, **pipes)


def finish(process, expect=0):
    out, err = process.communicate(timeout=900)
    assert process.returncode == expect, f"{process.args} exited {process.returncode}\n{out}\n{err}"
    assert "Traceback" not in err, err
    return out, err


def run(*command, expect=0, **options):
    return finish(start(*command, **options), expect)


def wait_for(condition, seconds=300):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
