"""Measuring a call, and printing a table."""

import statistics
import time
import timeit
from collections.abc import Callable, Iterable, Sequence


def seconds(call: Callable[[], object]) -> float:
    """The median time of a call that has run once before, over up to seven rounds."""
    call()
    start = time.perf_counter()
    call()
    once = time.perf_counter() - start
    number, rounds = int(0.03 / once) + 1, min(int(3 / once), 7)
    times = timeit.repeat(call, number=number, repeat=rounds) or [once]
    return statistics.median(times) / number


def readable(duration: float) -> str:
    """Seconds, in the unit that suits them."""
    factor, unit = (1e6, "µs") if duration < 1e-3 else (1e3, "ms") if duration < 1 else (1, "s")
    return f"{float(f'{duration * factor:.3g}'):g} {unit}"


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print Markdown, a row at a time."""
    print("| " + " | ".join(header) + " |\n|" + "---|" * len(header))
    for row in rows:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
    print()
