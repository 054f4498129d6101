"""rechunker's side of rechunk.py, in its own environment. The time that it prints leaves out the imports."""

import json
import sys
import tempfile
import time
from importlib.metadata import version
from pathlib import Path

import rechunker
import zarr


def main(source: str, target: str, side: int, worker_bytes: int, workers: int) -> None:
    start = time.perf_counter()
    maps = zarr.open_array(source, mode="r")
    with tempfile.TemporaryDirectory(dir=Path(target).parent) as temporary:
        plan = rechunker.rechunk(
            maps,
            (len(maps), side, side),
            worker_bytes,
            target,
            target_options={"compressor": maps.compressor},
            temp_store=temporary,
            temp_options={"compressor": None},
        )
        plan.execute(scheduler="threads", num_workers=workers)
    name = f"rechunker {version('rechunker')} with dask {version('dask')}"
    print(json.dumps([time.perf_counter() - start, name]))


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], *map(int, sys.argv[3:]))
