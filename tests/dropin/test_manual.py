"""The manual's page on netCDF programs runs as it is written."""

import os
import shutil

from cli.pages import DOCS, run_examples
from dropin.installation import Netcdf


def test_the_examples_run_and_print_what_the_page_shows(netcdf: Netcdf, zarrctl):
    for tool in ["ncdump", "ncks", "cdo"]:
        netcdf.tool(tool)
    model = netcdf.compile(str(DOCS / "examples/netcdf/plain_model"), "-O2", "-DDAYS=12")
    shutil.copy(model, zarrctl.folder / "plain_model")
    run_examples(zarrctl, (DOCS / "netcdf-programs.md").read_text(encoding="utf-8"), dict(os.environ))
    assert (zarrctl.folder / "run.nc").is_file()
    assert (zarrctl.folder / "small.nc/zarr.json").is_file()
