"""The manual's recipe for a bucket runs as it is written, on MinIO."""
# ruff: noqa: F811

import pytest
from cli.conftest import with_netcdf, zarrctl  # noqa: F401
from cli.pages import PAGES, RECIPES, examples, shell, write_climate
from remote.servers import ACCESS_KEY, SECRET_KEY


@pytest.mark.usefixtures("with_netcdf")
def test_one_line_creates_an_archive_and_adds_each_month(zarrctl, s3, monkeypatch):
    monkeypatch.setenv("AWS_ENDPOINT_URL", s3.endpoint)
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", ACCESS_KEY)
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", SECRET_KEY)
    write_climate(zarrctl.folder)
    shell(zarrctl, examples(RECIPES)[0][0])  # makes the monthly files
    [recipe] = [line for page in PAGES.values() for line, _ in examples(page) if "s3://" in line]
    recipe = recipe.replace("s3://bucket/archive.zarr", s3.url)

    march = (zarrctl.folder / "run_2021-03.nc").rename(zarrctl.folder / "later.nc")
    shell(zarrctl, recipe)
    assert len(zarrctl.npy("cat", s3.url, "time")) == 59
    march.rename(zarrctl.folder / "run_2021-03.nc")
    shell(zarrctl, recipe)
    assert len(zarrctl.npy("cat", s3.url, "time")) == 90
    assert zarrctl.text("diff", "run_*.nc", s3.url) == ""
