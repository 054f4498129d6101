"""The manual's programs are the examples that the tests build and run."""

from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize(
    ("page", "example"), [("README.md", "quickstart.c"), ("docs/datasets.md", "steps.c")]
)
def test_a_page_shows_its_example_as_it_is(page, example):
    assert (ROOT / "docs/examples" / example).read_text() in (ROOT / page).read_text()
