"""The one progress bar."""

from collections.abc import Iterable
from typing import TypeVar

from tqdm import tqdm

T = TypeVar("T")


def progress(steps: Iterable[T], total: int, label: str) -> Iterable[T]:
    """Show a bar on standard error if that is a terminal and the work outlasts a second."""
    return tqdm(steps, total=total, desc=label, disable=None, delay=1, leave=False)
