"""Timings of every public call, beside peers in the same run. See docs/speed.md."""
