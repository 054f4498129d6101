"""What xarray sees in a netCDF file or in a store."""

import warnings

import pytest
from interop.strict_xarray import xr

pytest.importorskip("netCDF4", reason="netCDF4-python is not installed")


def groups_of(path, **options):
    """Each group by its path. Unlike a tree, they need not be aligned."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        groups = xr.open_groups(path, engine="zarr" if path.is_dir() else "netcdf4", **options)
        try:
            return {name: group.load() for name, group in groups.items()}
        finally:
            for group in groups.values():
                group.close()


def assert_same_groups(found, expected):
    assert found.keys() == expected.keys()
    for name, group in expected.items():
        # As the manual says, xarray masks no _FillValue of a `char` variable in a store.
        masked = [
            key for key, one in group.variables.items() if isinstance(one.encoding.get("_FillValue"), bytes)
        ]
        # And it shows U+FFFD in a file for text that is not UTF-8.
        for key in [None, *group.variables]:
            ours, theirs = (
                (one if key is None else one.variables[key]).attrs for one in (found[name], group)
            )
            for attribute in [one for one, value in theirs.items() if "\ufffd" in str(value)]:
                del ours[attribute], theirs[attribute]
        xr.testing.assert_identical(found[name].drop_vars(masked), group.drop_vars(masked))
        for key, variable in group.variables.items():
            if variable.dtype.kind in "iuf":
                assert found[name][key].dtype.newbyteorder("=") == variable.dtype.newbyteorder("="), key


def assert_same_dataset(found, expected, **options):
    assert_same_groups(groups_of(found, **options), groups_of(expected, **options))
