"""Render the manuscript to _manuscript/index.html and _manuscript/index.pdf.

Quarto works on a copy of the sources, and the result is moved into place only when both formats
are whole. The cells run once, for the HTML; the PDF is set from the Markdown that they leave.
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

ROOT = Path(__file__).parents[1]
KATEX = Path(sys.prefix, "lib/node_modules/katex/dist")

# Quarto only warns of these, and exits with 0.
BROKEN_REFERENCE = "Unable to resolve crossref"
FAULTS = ("Citeproc: citation", "Could not convert TeX math", "Could not fetch resource")

# Any cell with HTML output, such as a DataFrame, brings these from the network. None needs them.
JUPYTER_SCRIPTS = re.compile(
    r'<script src="https://[^"]*/(requirejs|jquery)@[^>]*></script>'
    r"|<script[^>]*>define\('jquery'.*?</script>"
)


class RenderError(Exception):
    """The manuscript cannot be rendered as it is."""


def find_chapter(root: Path, name: str) -> Path:
    """The chapter called `name`: its file, its number or its topic, as in `04` or `bias`."""
    chapters = sorted(root.glob("chapters/_*.qmd"))
    for chapter in chapters:
        stem = chapter.stem.lstrip("_")
        if Path(name).stem.lstrip("_") in (stem, *stem.split("-", 1)):
            return chapter
    known = ", ".join(chapter.stem.lstrip("_") for chapter in chapters)
    raise RenderError(f"No chapter is called {name!r}. There are: {known}.")


def copy_sources(root: Path, stage: Path, only: Sequence[str]) -> None:
    """Lay out a Quarto project in `stage`, with every chapter or with those of `only`."""
    for name in ("_quarto.yml", "index.qmd", "references.bib"):
        shutil.copy(root / name, stage)
    for name in ("chapters", "style"):
        shutil.copytree(root / name, stage / name)
    shutil.copytree(KATEX / "fonts", stage / "katex/fonts", ignore=lambda _, f: not_woff2(f))
    for name in ("katex.min.js", "katex.min.css"):
        shutil.copy(KATEX / name, stage / "katex")
    if only:
        files = [find_chapter(root, name).name for name in only]
        includes = "".join(f"{{{{< include chapters/{file} >}}}}\n\n" for file in files)
        (stage / "index.qmd").write_text(f"---\ntitle: Draft\n---\n\n{includes}")


def not_woff2(files: list[str]) -> list[str]:
    return [file for file in files if not file.endswith(".woff2")]


def quarto(stage: Path, *arguments: str, faults: Sequence[str]) -> None:
    """Run `quarto render`, and stop if it fails or its log shows one of `faults`."""
    found = []
    command = ["quarto", "render", *arguments]
    with subprocess.Popen(
        command, cwd=stage, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as process:
        for line in process.stdout or ():
            print(line, end="", file=sys.stderr, flush=True)
            if any(fault in line for fault in faults):
                found.append(re.sub(r"\x1b\[[0-9;]*m", "", line).strip())
    if process.returncode or found:
        raise RenderError("\n".join(found) or "Quarto failed: see its log above.")


def render(root: Path, only: Sequence[str] = ()) -> Path:
    """Render the manuscript under `root`, and return the folder of the result."""
    output = root / "_manuscript"
    faults = FAULTS if only else (*FAULTS, BROKEN_REFERENCE)
    shutil.rmtree(output, ignore_errors=True)
    with tempfile.TemporaryDirectory(prefix="render-", dir=scratch(root)) as folder:
        stage, result = Path(folder), Path(folder, "_manuscript")
        copy_sources(root, stage, only)
        quarto(stage, "--to", "html", "--execute-dir", str(root), faults=faults)
        page = result / "index.html"
        page.write_text(JUPYTER_SCRIPTS.sub("", page.read_text()))

        (stage / "index.html.md").replace(stage / "index.qmd")
        shutil.copytree(result, stage, dirs_exist_ok=True)
        quarto(stage, "--to", "typst", "--no-execute", "--output-dir", "pdf", faults=faults)
        (stage / "pdf/index.pdf").replace(result / "index.pdf")
        result.replace(output)
    return output


def scratch(root: Path) -> Path:
    (root / ".cache").mkdir(exist_ok=True)
    return root / ".cache"


def main() -> None:
    parser = argparse.ArgumentParser(prog="./run paper", description=__doc__)
    parser.add_argument("--full", action="store_true", help="ten times the replications")
    parser.add_argument(
        "--only",
        nargs="+",
        default=[],
        metavar="CHAPTER",
        help="a draft of these, as in 04 or bias",
    )
    options = parser.parse_args()
    if options.full:
        os.environ["DKQ_FULL"] = "1"
    try:
        output = render(ROOT, options.only)
    except RenderError as error:
        sys.exit(f"The manuscript was not rendered. {error}")
    print(f"Wrote {output / 'index.html'} and {output / 'index.pdf'}")


if __name__ == "__main__":
    main()
