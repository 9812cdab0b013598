"""Markdown for the manuscript: tables, and the verdict beside a statement."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from dkq.audit import ledger
from dkq.audit.verdicts import Claim


@dataclass(frozen=True)
class Markdown:
    """Text that a notebook or Quarto shows as Markdown."""

    text: str

    def _repr_markdown_(self) -> str:
        return self.text


def plain(text: str) -> str:
    """Escape text, so that Markdown shows it as it is."""
    return re.sub(r"([\\`*_{}\[\]<>#|$^~@&])", r"\\\1", text)


def html_only(html: str) -> Markdown:
    """Raw HTML, scripts included, that the PDF leaves out."""
    fence = "`" * 8
    # Quarto would turn a bare <table> in raw HTML into a table of both formats.
    return Markdown(
        f'::: {{.content-visible when-format="html"}}\n{fence}{{=html}}\n{html}\n{fence}\n:::'
    )


def table(
    header: Sequence[str], rows: Iterable[Sequence[object]], align: str | None = None
) -> Markdown:
    """A table of Markdown cells; `align` has an l or r a column, by default l and then r."""
    rule = [{"l": ":---", "r": "---:"}[side] for side in align or "l".ljust(len(header), "r")]
    lines = [header, rule, *rows]
    return Markdown("\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines))


def guarded(*prefixes: str) -> list[Claim]:
    """The claims under `prefixes`. The prose was written for the recorded verdicts: drift stops."""
    claims = ledger.claims(*prefixes)
    problems = ledger.drift(claims) if claims else [f"no claim starts with {prefixes}"]
    if problems:
        raise AssertionError("; ".join(problems))
    return claims


def badge(claim: Claim) -> str:
    """A claim's verdict, styled."""
    return f"[{claim.verdict}]{{.verdict .{claim.verdict.replace(' ', '-')}}}"


def verdict(id: str) -> Markdown:
    """One claim's verdict, for an inline expression."""
    [claim] = [claim for claim in guarded(id) if claim.id == id]
    return Markdown(badge(claim))


def verdicts(*prefixes: str) -> Markdown:
    """The table that closes a section: each statement, what we found, and the verdict."""
    rows = [
        (plain(claim.location), plain(claim.statement), plain(claim.ours), badge(claim))
        for claim in guarded(*prefixes)
    ]
    return table(("Where", "Statement", "Found", "Verdict"), rows, "llll")
