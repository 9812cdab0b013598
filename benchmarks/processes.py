"""What needs a process of its own: start-up, and memory at a million rows."""

import os
import subprocess
import sys
import tempfile
import time

import numpy as np

from benchmarks.timing import readable, table

FIRST = {
    "`import dkq`": "",
    "a geometric quantile": "dkq.geometric_quantile(Y)",
    "default `fit` and `estimate`": "dkq.fit(X, Y).estimate(X[0])",
}
PRELUDE = """
import numpy as np, dkq
rng = np.random.default_rng({seed})
X = rng.dirichlet([2, 2, 2], {n})
Y = np.sin(4 * X[:, :2]) + rng.normal(size=({n}, 2))
"""
LARGE = """
import time
dkq.fit(X[:500], Y[:500]).estimate(X[0])
start = time.perf_counter()
model = dkq.fit(X, Y)
fitted = time.perf_counter()
model.estimate(X[:200])
peak = open("/proc/self/status").read().split("VmHWM:")[1].split()[0]
print(fitted - start, time.perf_counter() - fitted, int(peak) / 1024)
"""


def run(code: str, **variables: str) -> tuple[float, str]:
    """The time and the output of a new Python process."""
    start = time.perf_counter()
    output = subprocess.check_output([sys.executable, "-c", code], env=os.environ | variables)
    return time.perf_counter() - start, output.decode()


def start(rng: np.random.Generator) -> None:
    """From starting Python to the first answer, at n = 500."""

    def row(work: str) -> list[str]:
        code = PRELUDE.format(seed=rng.integers(2**31), n=500) + FIRST[work]
        with tempfile.TemporaryDirectory() as cache:
            first, *later = (run(code, NUMBA_CACHE_DIR=cache)[0] for _ in range(4))
        return [work, readable(first), readable(float(np.median(later)))]

    table(["Work", "The first time ever", "Afterwards"], map(row, FIRST))


def scale(rng: np.random.Generator) -> None:
    """Default `fit` and 200 regions, with three parts and two responses. Needs Linux."""
    rows, before = [], None
    for n in (10_000, 100_000, 1_000_000):
        output = run(PRELUDE.format(seed=rng.integers(2**31), n=n) + LARGE)[1]
        fit, regions, peak = map(float, output.split())
        growth = f"{(fit + regions) / before:.1f}x" if before else ""
        rows.append([f"{n:,}", readable(fit), readable(regions), growth, f"{peak:.0f} MiB"])
        before = fit + regions
    table(["Rows", "`fit`", "200 regions", "Both, over the row above", "Peak memory"], rows)
