"""The API reference."""

from tools import api


def test_the_reference_is_current():
    assert api.PAGE.read_text() == api.page(), "Run ./run python -m tools.api"


def test_a_docstring_becomes_markdown():
    docstring = "Is a*b <1, or `a*b`?\n\nArgs:\n    a, b: One\n        and two.\n\n>>> 2 * 3\n6"
    assert api.markdown(docstring) == (
        "Is a\\*b \\<1, or `a*b`?\n\nArgs:\n\n- `a, b`: One\n  and two.\n\n"
        "```pycon\n>>> 2 * 3\n6\n```"
    )
