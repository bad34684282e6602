"""Running code in a new process."""

import os
import subprocess
import sys
import textwrap
from pathlib import Path

import gmatch

ROOT = Path(gmatch.__file__).parent.parent


def run(code, folder=ROOT, **environment):
    command = [sys.executable, "-c", textwrap.dedent(code)]
    done = subprocess.run(
        command, cwd=folder, env={**os.environ, **environment}, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout
