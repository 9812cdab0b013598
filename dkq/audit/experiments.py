"""How the audit's experiments are sized, seeded and cached.

`DKQ_FULL=1` multiplies the replications by ten, `DKQ_SEED` changes the master seed, and
`DKQ_CACHE` names the folder for results. Without that, nothing is kept between processes.
"""

import functools
import hashlib
import os
import pickle
import sys
import tempfile
import zlib
from collections.abc import Callable
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import ParamSpec, TypeVar

from dkq import montecarlo
from dkq.arrays import Array

P = ParamSpec("P")
R = TypeVar("R")

PACKAGE = Path(__file__).parents[1]
LIBRARIES = ("numpy", "scipy", "numba", "pandas", "statsmodels", "scikit-learn")


def master_seed() -> int:
    """The seed from which every experiment's seed derives."""
    return int(os.environ.get("DKQ_SEED") or 0)


def replications(base: int) -> int:
    """How many replications an experiment of usual size `base` gets."""
    return base * (10 if os.environ.get("DKQ_FULL") == "1" else 1)


def seed(name: str) -> list[int]:
    """The seed of the experiment called `name`: nobody picks one."""
    return [master_seed(), zlib.crc32(name.encode())]


def repeat(name: str, trial: montecarlo.Trial, base: int) -> Array:
    """Run `trial(rng)` for the experiment called `name`, with its seed and replications."""
    return montecarlo.simulate(trial, replications(base), seed=seed(name), label=name)


def versions() -> dict[str, str]:
    """The versions of Python and of the numerical libraries that are installed."""
    found = {"python": sys.version.split()[0]}
    for library in LIBRARIES:
        try:
            found[library] = version(library)
        except PackageNotFoundError:
            continue
    return found


@functools.cache
def fingerprint() -> str:
    """A hash of the package's source and of the libraries' versions."""
    digest = hashlib.sha256(repr(versions()).encode())
    for file in sorted(PACKAGE.rglob("*.py")):
        digest.update(file.relative_to(PACKAGE).as_posix().encode() + file.read_bytes())
    return digest.hexdigest()


def write_whole(path: Path, content: bytes) -> None:
    """Write a file so that a killed process leaves the old one or the new one, never a part."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile(dir=path.parent, suffix=".part", delete=False) as file:
        file.write(content)
    os.chmod(file.name, 0o644)
    os.replace(file.name, path)


def cached(experiment: Callable[P, R]) -> Callable[P, R]:
    """Keep results under a key of the source, versions, seed, size and arguments.

    Data must come in as an argument, or be pinned by a checksum in the source. Arguments are
    compared by `repr`, so they are numbers, strings and tuples of them.
    """
    memory: dict[str, R] = {}

    @functools.wraps(experiment)
    def recall(*args: P.args, **kwargs: P.kwargs) -> R:
        inputs = (experiment.__module__, master_seed(), replications(1), args, kwargs)
        key = hashlib.sha256(repr(inputs).encode()).hexdigest()[:16]
        if key in memory:
            return memory[key]
        folder = os.environ.get("DKQ_CACHE")
        path = Path(folder, fingerprint()[:16], f"{experiment.__name__}-{key}") if folder else None
        if path and path.exists():
            memory[key] = pickle.loads(path.read_bytes())
        else:
            memory[key] = experiment(*args, **kwargs)
            if path:
                write_whole(path, pickle.dumps(memory[key]))
        return memory[key]

    return recall
