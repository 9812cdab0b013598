"""Notebooks follow the tests' rule for the GEMAS file: never download it, and skip without it."""

import os

import pytest

from dkq.datasets import GemasUnavailable, load_gemas

os.environ["DKQ_OFFLINE"] = "1"


def pytest_itemcollected(item: pytest.Item) -> None:
    if item.path.suffix == ".ipynb" and b"load_gemas(" in item.path.read_bytes():
        try:
            load_gemas()
        except GemasUnavailable as reason:
            item.add_marker(pytest.mark.skip(reason=str(reason)))
