"""Run the notebooks named, or all, and store the outputs that the tests will compare."""

import sys
from pathlib import Path

import nbformat
from nbclient import NotebookClient

from tools import ROOT


def refresh(path: Path) -> None:
    """Run a notebook in its folder, and save it without times or versions."""
    notebook = nbformat.read(path, as_version=4)
    client = NotebookClient(
        notebook, kernel_name="python3", record_timing=False, coalesce_streams=True
    )
    client.execute(cwd=str(path.parent))
    notebook.metadata["language_info"] = {"name": "python"}
    nbformat.write(notebook, path)


if __name__ == "__main__":
    for file in [Path(name) for name in sys.argv[1:]] or sorted(ROOT.glob("notebooks/*.ipynb")):
        refresh(file)
        print(f"Ran {file}")
