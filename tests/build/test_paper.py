"""The render, on small manuscripts with the real configuration and styles."""

import os
import re
import shutil
import signal
import subprocess
import sys

import pytest
from pypdf import PdfReader

from tools import ROOT
from tools.paper import RenderError, find_chapter, render

SOUND = """
## One {#sec-one}

```{python}
import pandas as pd
from dkq.audit import report
print("ran", file=open("runs", "a"))
shown_code = pd.DataFrame({"frame": [1]})
shown_code
```

```{python}
#| label: tbl-one
#| tbl-cap: A table.
#| code-fold: true
folded_code = report.table(["word"], [["[not run]{.verdict}"]])
folded_code
```

```{python}
#| echo: false
import warnings
warnings.warn("a warning")
report.html_only("<p>interactive</p><table><tr><td>interactive</td></tr></table>")
```

See @tbl-one, @sec-one and @chaudhuri1996, where $\\Big\\|x\\Big\\|^2$ is `{python} 6 * 7`.
"""


def manuscript(folder, text):
    root = folder / "a clone"
    (root / "chapters").mkdir(parents=True, exist_ok=True)
    shutil.copytree(ROOT / "style", root / "style", dirs_exist_ok=True)
    for name in ("_quarto.yml", "references.bib"):
        shutil.copy(ROOT / name, root)
    (root / "index.qmd").write_text("---\ntitle: T\n---\n\n{{< include chapters/_01-one.qmd >}}\n")
    (root / "chapters/_01-one.qmd").write_text(text)
    return root


@pytest.fixture(scope="module")
def output(tmp_path_factory):
    return render(manuscript(tmp_path_factory.mktemp("sound"), SOUND))


@pytest.fixture(scope="module")
def html(output):
    return (output / "index.html").read_text()


@pytest.fixture(scope="module")
def pdf(output):
    return " ".join(page.extract_text() for page in PdfReader(output / "index.pdf").pages)


def test_cells_run_once_for_both_formats(output, html, pdf):
    assert (output.parent / "runs").read_text() == "ran\n"
    for text in ("shown_code", "frame", "not run", "is 42", "Chaudhuri"):
        assert text in html
        assert text in pdf


def test_folded_code_and_html_only_output_stay_out_of_the_pdf(html, pdf):
    assert re.search(r"<details[^>]*>(?:(?!</details>).)*folded_code", html, re.DOTALL)
    assert html.count(">interactive<") == 2
    assert "folded_code" not in pdf
    assert "interactive" not in pdf


def test_sized_brackets_are_typeset_in_the_pdf(pdf):
    assert "parallel" not in pdf
    assert re.search("[∥‖]", pdf)


def test_warnings_stay_off_the_page(html, pdf):
    assert "UserWarning" not in html + pdf


def test_the_page_loads_only_its_own_files(output, html):
    loaded = re.findall(r'<(?:script|link|img)\b[^>]*? (?:src|href)="([^"]+)"', html)
    assert "katex/katex.min.js" in loaded
    assert [name for name in loaded if not (output / name).is_file()] == []
    assert (output / "katex/fonts/KaTeX_Main-Regular.woff2").is_file()
    assert 'type="module"' not in html
    for sheet in output.rglob("*.css"):
        assert not re.search(r"""(url\(|@import)\s*["']?(https?:)?//""", sheet.read_text())


def test_a_render_writes_only_to_ignored_folders(output):
    sources = {"_quarto.yml", "index.qmd", "references.bib", "chapters", "style", "runs"}
    assert {path.name for path in output.parent.iterdir()} - sources == {".cache", "_manuscript"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("See @fig-absent.", "crossref @fig-absent"),
        ("See @nobody2000.", "nobody2000 not found"),
        ("Here $\\nosuchcommand x$.", "Could not convert TeX math"),
        ("```{python}\n1 / 0\n```", "Quarto failed"),
        ("```{python}\nx = 1\n```\n\nIt is `{python} absent`.", "Quarto failed"),
    ],
    ids=["cross-reference", "citation", "formula", "cell", "inline expression"],
)
def test_a_fault_stops_the_render_and_leaves_no_manuscript(tmp_path, text, message):
    root = manuscript(tmp_path, text)
    (root / "_manuscript").mkdir()
    with pytest.raises(RenderError, match=message):
        render(root)
    assert not (root / "_manuscript").exists()


def test_a_draft_may_refer_to_absent_chapters(tmp_path):
    root = manuscript(tmp_path, "See @nobody2000.")
    (root / "chapters/_02-two.qmd").write_text("## Two\n\nSee @sec-one.")
    assert (render(root, only=["two"]) / "index.pdf").is_file()


def test_a_killed_render_leaves_nothing_to_trust(tmp_path):
    cell = "```{python}\nimport os, signal\nos.killpg(%s, signal.SIGKILL)\nos._exit(1)\n```"
    root = manuscript(tmp_path, cell % "int(os.environ['RENDER'])")
    script = (
        "import os, pathlib, sys, tools.paper; os.environ['RENDER'] = str(os.getpid());"
        "tools.paper.render(pathlib.Path(sys.argv[1]))"
    )
    killed = subprocess.run([sys.executable, "-c", script, root], cwd=ROOT, start_new_session=True)
    assert killed.returncode == -signal.SIGKILL
    assert not (root / "_manuscript").exists()
    assert list(root.glob(".cache/render-*"))

    assert "Afresh" in (render(manuscript(tmp_path, "Afresh.")) / "index.html").read_text()
    assert os.listdir(root / ".cache") == ["render.lock"]


def test_a_chapter_has_several_names(tmp_path):
    root = manuscript(tmp_path, "")
    for name in ("01", "one", "01-one", "_01-one", "chapters/_01-one.qmd"):
        assert find_chapter(root, name).name == "_01-one.qmd"
    with pytest.raises(RenderError, match="There are: 01-one"):
        find_chapter(root, "two")


def test_the_manuscript_includes_every_chapter():
    included = re.findall(r"include (chapters/\S+)", (ROOT / "index.qmd").read_text())
    assert sorted(ROOT / name for name in included) == sorted(ROOT.glob("chapters/*.qmd"))
