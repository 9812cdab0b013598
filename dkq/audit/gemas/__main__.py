"""`python -m dkq.audit.gemas` records every GEMAS result and figure in `data/`."""

from dkq.audit.gemas.records import record_all

if __name__ == "__main__":
    try:
        print(*record_all(), sep="\n")
    except (OSError, ValueError) as error:
        raise SystemExit(str(error)) from None
