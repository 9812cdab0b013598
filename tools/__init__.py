"""What builds and checks the manuscript and the docs. None of it is in the wheel."""

from pathlib import Path

ROOT = Path(__file__).parents[1]
