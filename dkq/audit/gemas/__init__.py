"""The experiments on the GEMAS soils, and what stands in for them where the file is absent."""

from dkq.audit.gemas.records import Finding, Results, claim, figure, notice, present, recorded

__all__ = ["Finding", "Results", "claim", "figure", "notice", "present", "recorded"]
