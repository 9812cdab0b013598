"""Print the tables of docs/speed.md."""

import argparse

import numpy as np

from benchmarks import models, peers, processes, solves

TABLES = {
    each.__name__: each
    for each in (
        solves.single,
        solves.batches,
        models.calls,
        models.gemas,
        processes.start,
        processes.scale,
    )
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="./run bench", description=__doc__)
    parser.add_argument("tables", nargs="*", choices=list(TABLES), help="all, if none is named")
    parser.add_argument("--seed", type=int, default=0, help="for other data")
    options = parser.parse_args()
    if not peers.RSCRIPT.exists():
        print(f"pcaPP is left out, since there is no {peers.RSCRIPT}. See docs/speed.md.\n")
    for name in options.tables or TABLES:
        print(f"{TABLES[name].__doc__}\n")
        TABLES[name](np.random.default_rng(options.seed))


if __name__ == "__main__":
    main()
