"""A store whose variables describe each other in all the ways that CF has."""

import libzarr
import zarr


def real(*dimensions, values=None, **attributes):
    given = {} if values is None else {"values": values}
    return {"type": "float64", "dimensions": list(dimensions), "attributes": attributes} | given


TIME = {"units": "days since 2000-01-01", "calendar": "noleap"}


def schema(version):
    ta = real(
        "time",
        "lev",
        "lat",
        cell_measures="area: /area",
        ancillary_variables="../flag",
        cell_methods="time: mean (time: 1 hr) lat: mean",
        grid_mapping="crs",
    )
    return {
        "format": version,
        "attributes": {"title": "run", "source": "model"},
        "dimensions": {"time": {"grows": True}, "lat": 2, "nv": 2, "spare": 7},
        "coordinates": {
            "time": real("time", **TIME),
            "lat": real("lat", values=[-30.1, 30.1], units="degrees_north", bounds="lat_bnds"),
        },
        "variables": {name: real("lat") for name in ["area", "flag", "other"]}
        | {"crs": real(grid_mapping_name="latitude_longitude"), "lat_bnds": real("lat", "nv")},
        "groups": {
            "day": {
                "attributes": {"title": "daily"},
                "dimensions": {"lev": 2},
                "coordinates": {"lev": real("lev", values=[0.9, 0.5], formula_terms="b: b ps: ps")},
                "variables": {
                    "ta": ta,
                    "b": real("lev"),
                    "ps": real("time", "lat"),
                    "hus": real("time", "lat"),
                },
            }
        },
    }


def step(dataset):
    dataset.begin_step(float(dataset.steps))
    dataset.write("day/ta", [[250.1, 251.1], [252.1, 253.1]])
    dataset.write("day/ps", [1000.1, 1001.1])
    dataset.write("day/hus", [1.0, 2.0])
    dataset.commit()


def write(store, version=3):
    with store, store.create_dataset("", schema(version)) as dataset:
        dataset.write("lat_bnds", [[-60.0, 0.0], [0.0, 60.0]])
        dataset.write("area", [5.0, 6.0])
        dataset.write("day/b", [0.1, 0.7])
        step(dataset)
        step(dataset)


def create(path, version=3):
    write(libzarr.open(path, "w"), version)


def attributes(path, node=""):
    """As the consolidated metadata has them."""
    root = zarr.open_group(path, mode="r", use_consolidated=True)
    return dict((root[node] if node else root).attrs)
