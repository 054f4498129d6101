"""Runs sequences of calls on a netCDF file and on a store. It must be started with the drop-in preloaded:

    export PYTHONPATH=tests
    LD_PRELOAD=libzarr_netcdf.so python3 -m dropin.differential libnetcdf.so FOLDER KIND SEED...

In place of a seed it takes a file with the trace that a failure has printed. An odd seed gives Zarr format 2;
for a trace, set ZARR_NETCDF_FORMAT. Each sequence leaves FOLDER/SEED.nc and FOLDER/SEED.zarr, and prints a
line of JSON.
"""

import argparse
import ctypes
import json
import math
import os
import shutil
import signal
import traceback
from pathlib import Path

from dropin.comparison import Comparison, Difference, FileIsSpoilt
from dropin.random_calls import RandomCalls


def parse(trace):
    names = {"nan": math.nan, "inf": math.inf}
    return [eval(line, names) for line in trace.splitlines() if line.startswith("(")]


class Runner:
    def __init__(self, library, kind, stem, suffix, is_strict):
        self.library, self.kind, self.is_strict = library, kind, is_strict
        self.paths = stem.with_suffix(".nc"), stem.with_suffix(suffix)

    def compare(self, calls, log):
        comparison = None
        try:
            comparison = Comparison(self.library, self.kind, *self.paths)
            for call in RandomCalls(calls, self.kind, comparison.file) if isinstance(calls, int) else calls:
                print(ascii(call), file=log, flush=True)
                comparison.make(*call)
            comparison.finish()
            return {"calls": comparison.count}
        except FileIsSpoilt as reason:
            failure = (
                {"failure": str(reason).partition(" from ")[0], "details": str(reason)}
                if self.is_strict
                else {}
            )
            return {"calls": comparison.count, "spoilt": str(reason), **failure}
        except Difference as difference:
            sort, call, of_file, of_store = difference.args
            self.library.nc_strerror.restype = ctypes.c_char_p
            words = [self.library.nc_strerror(one[0]).decode(errors="replace") for one in (of_file, of_store)]
            details = f"{call}\nfile:  {of_file} {words[0]}\nstore: {of_store} {words[1]}"
            return {"failure": sort, "details": details}
        except Exception as error:
            return {"failure": type(error).__name__, "details": traceback.format_exc()}

    def run(self, calls):
        """In a process of its own, so that a crash leaves a trace. Gives the outcome and the calls made."""
        for path in self.paths:
            shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)
        reader, writer = os.pipe()
        if (child := os.fork()) == 0:
            signal.alarm(300)
            with os.fdopen(writer, "w") as log:
                print(json.dumps(self.compare(calls, log)), file=log)
            os._exit(0)
        os.close(writer)
        with os.fdopen(reader) as log:
            trace = log.read()
        if status := os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]):
            return {"failure": "crash", "details": f"The process ended with {status}."}, parse(trace)
        return json.loads(trace.splitlines()[-1]), parse(trace)

    def shorten(self, outcome, calls):
        """Leaves out ever smaller runs of calls, as long as the same failure remains."""
        size = len(calls)
        while size := size // 2:
            for end in range(len(calls), 0, -size):
                other, made = self.run(calls[: max(end - size, 0)] + calls[end:])
                if other.get("failure") == outcome["failure"]:
                    outcome, calls = other, made
        return outcome, calls


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("libnetcdf")
    parser.add_argument("folder", type=Path)
    parser.add_argument("kind")
    parser.add_argument("seeds", nargs="+")
    parser.add_argument("--suffix", default=".zarr", help=".nc4 compares a file with a file")
    parser.add_argument("--shorten", type=int, default=1, help="how many failures get a short trace")
    parser.add_argument("--strict", action="store_true", help="fails where libnetcdf spoils its own file")
    options = parser.parse_args()
    ctypes.CDLL(options.libnetcdf, ctypes.RTLD_GLOBAL)
    library = ctypes.CDLL(None)  # where a preloaded function comes first
    library.nc_initialize()
    for seed in options.seeds:
        if seed.isdigit():
            os.environ["ZARR_NETCDF_FORMAT"] = str(3 - int(seed) % 2)
        runner = Runner(
            library, options.kind, options.folder / Path(seed).stem, options.suffix, options.strict
        )
        outcome, calls = runner.run(int(seed) if seed.isdigit() else parse(Path(seed).read_text()))
        if "failure" in outcome and options.shorten > 0:
            options.shorten -= 1
            outcome, calls = runner.shorten(outcome, calls)
        print(json.dumps({"seed": seed, **outcome, "trace": [ascii(call) for call in calls]}), flush=True)


if __name__ == "__main__":
    main()
