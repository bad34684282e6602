"""Measuring time and memory. Times are CPU time, unless another clock is given."""

import os
import re
import subprocess
import sys
import time
from collections import defaultdict
from pathlib import Path

import numpy as np

PAIRS_A_TURN = 20


def cpu_seconds():
    """With those of child processes, as some peers start their solver as one."""
    children = os.times()
    return time.process_time() + children.children_user + children.children_system


def timed(call, *arguments, **options):
    """The call's result, and its seconds."""
    start = cpu_seconds()
    return call(*arguments, **options), cpu_seconds() - start


def best_time(call, repeats=5, clock=time.process_time):
    """The least time of several calls, after one that warms up."""
    call()
    times = []
    for _ in range(repeats):
        start = clock()
        call()
        times.append(clock() - start)
    return min(times)


def in_turns(calls, pairs):
    """Each call's results and times on the pairs. They take turns, as a machine's speed drifts."""
    results, seconds = defaultdict(list), defaultdict(list)
    for call in calls.values():
        call(*pairs[0])
    for first in range(0, len(pairs), PAIRS_A_TURN):
        for name, call in calls.items():
            for pair in pairs[first : first + PAIRS_A_TURN]:
                result, took = timed(call, *pair)
                results[name].append(result)
                seconds[name].append(took)
    return results, {name: np.array(each) for name, each in seconds.items()}


def rounded(number):
    """To two significant digits."""
    return f"{float(f'{number:.2g}'):,g}"


def duration(seconds):
    scale, unit = (1, "s") if seconds >= 0.995 else (1e3, "ms") if seconds >= 1e-4 else (1e6, "µs")
    return f"{rounded(seconds * scale)} {unit}"


def report(name, seconds, remark=""):
    median, mean, most = (duration(each(seconds)) for each in (np.median, np.mean, np.max))
    print(f"  {name}: median {median}, mean {mean}, most {most}. {remark}")


def in_new_process(function, *arguments):
    """The command that calls a benchmark's function."""
    module, name = Path(function.__code__.co_filename).stem, function.__name__
    code = f"import sys; from benchmarks.{module} import {name}; {name}(*sys.argv[1:])"
    return [sys.executable, "-c", code, *map(str, arguments)]


def run_apart(function, *arguments):
    """In a process of its own, for the peak of its memory."""
    subprocess.run(in_new_process(function, *arguments), check=True)


def peak_megabytes():
    """Linux only. `getrusage` would not do: a new process inherits its parent's peak."""
    kibibytes = re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]
    return int(kibibytes) * 1024 / 1e6
