"""How many cores there are to work on."""

from functools import cache

from gmatch.checks import check_count


@cache
def usable_cores() -> int:
    """Within this process's affinity, and a container's quota."""
    from joblib import cpu_count  # Single pairs never pay for the import.

    return cpu_count()


def thread_count(n_jobs: int | None) -> int:
    """None and -1 both mean every core that this process may use."""
    if n_jobs is None or n_jobs == -1:
        return usable_cores()
    check_count(n_jobs, "n_jobs", 1)
    return int(n_jobs)
