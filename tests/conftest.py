"""What every test shares: no network, and one rule for the GEMAS file."""

import os

import pandas as pd
import pytest

from dkq.datasets import GemasUnavailable, load_gemas

# Set here, not in a fixture, so that subprocesses and notebook kernels inherit it too.
os.environ["DKQ_OFFLINE"] = "1"


@pytest.fixture
def gemas() -> pd.DataFrame:
    """The GEMAS table. Without a copy of the file the test is skipped, and the reason says so."""
    try:
        return load_gemas()
    except GemasUnavailable as reason:
        pytest.skip(str(reason))
