"""One leg of the relay: append.py STORE STEPS checks the steps that are there, and adds the next."""

import sys

import libzarr
import numpy as np


def require(holds: bool, what: str) -> None:
    if not holds:
        sys.exit(f"wrong {what}")


def run_leg(url: str, steps: int) -> None:
    step, j, i = np.ogrid[: steps + 1, :3, :4]
    temperature = 100 * step + 10 * j + i
    with libzarr.open(url, "r+") as store, store.dataset() as run:
        require(run.steps == steps, "number of steps")
        require(run["temperature"].dimension_names == ("time", "lat", "lon"), "dimensions")
        require(run["temperature"].dtype == "float32", "type")
        axis = run["time"].attrs
        require(
            libzarr.CFTime(axis["units"], axis["calendar"]).to_time("2001-01-01") == 365, "units or calendar"
        )
        expected = {
            "lat": [-30, 0, 30],
            "lon": [0, 90, 180, 270],
            "time": np.arange(steps) + 0.5,
            "temperature": temperature[:steps],
        }
        for name, values in expected.items():
            require(np.array_equal(run.read(name), values), name)

        run.begin_step(steps + 0.5)
        run.write("temperature", temperature[steps])
        run.attrs["relay"] = [*run.attrs["relay"], "Python"]
        run.commit()


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit("usage: append.py STORE STEPS")
    run_leg(sys.argv[1], int(sys.argv[2]))
