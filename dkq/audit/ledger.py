"""The ledger: every claim with its fresh verdict, and the verdicts on record."""

import json
import pkgutil
from importlib import import_module
from pathlib import Path

from dkq.audit import claims as topics
from dkq.audit.experiments import write_whole
from dkq.audit.verdicts import Claim, Verdict

RECORDS = Path(__file__).parent / "recorded"


def topic_names() -> list[str]:
    """The modules of `dkq.audit.claims`."""
    return [module.name for module in pkgutil.iter_modules(topics.__path__)]


def topic_claims(topic: str) -> list[Claim]:
    """Run the checks of one topic."""
    return import_module(f"{topics.__name__}.{topic}").claims()


def recorded() -> dict[str, dict[str, Verdict]]:
    """The verdicts on record, by topic and id."""
    return {
        file.stem: {id: Verdict(v) for id, v in json.loads(file.read_bytes()).items()}
        for file in sorted(RECORDS.glob("*.json"))
    }


def record(topic: str) -> None:
    """Put a topic's fresh verdicts on record."""
    verdicts = {claim.id: claim.verdict for claim in topic_claims(topic)}
    write_whole(RECORDS / f"{topic}.json", (json.dumps(verdicts, indent=1) + "\n").encode())


def claims(*prefixes: str) -> list[Claim]:
    """The claims whose id starts with one of `prefixes`, or all; only their topics are run."""
    wanted = prefixes or ("",)
    return [
        claim
        for topic, ids in recorded().items()
        if any(id.startswith(wanted) for id in ids)
        for claim in topic_claims(topic)
        if claim.id.startswith(wanted)
    ]


def drift(fresh: list[Claim]) -> list[str]:
    """A line for each claim that ran and whose verdict is not the one on record."""
    on_record = {id: verdict for ids in recorded().values() for id, verdict in ids.items()}
    return [
        f"{claim.id}: {claim.verdict}, but recorded as {on_record.get(claim.id, 'nothing')}"
        for claim in fresh
        if claim.verdict not in (Verdict.NOT_RUN, on_record.get(claim.id))
    ]
