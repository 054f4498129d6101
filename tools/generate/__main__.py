"""Writes all files that follow from the C headers, or checks that they are current."""

import argparse
import sys
from pathlib import Path

import exports
import fortran
import fortran_methods
import headers
import julia
import python
import reference
import rust
import rust_safe


def generate(root: Path) -> dict[str, str]:
    """The text of each file, by its path from `root`."""
    api = headers.read(headers.library_headers(root))
    mpi = headers.read([headers.mpi_header(root)], other_types=[*api.types, "MPI_Comm"])
    return {
        "bindings/fortran/mpi/c_api.f90": fortran.interfaces("zarr_mpi_c_api_mod", api, mpi.functions),
        "bindings/fortran/mpi/communicator.c": fortran.communicator(mpi),
        "bindings/fortran/src/c_api.f90": fortran.interfaces("zarr_c_api_mod", api, api.functions),
        "bindings/fortran/src/constants.f90": fortran.constants(api),
        **fortran_methods.files(api, mpi),
        "bindings/julia/src/c/declarations.jl": julia.declarations(api),
        "bindings/python/libzarr/_constants.py": python.constants(api),
        "bindings/python/libzarr/_signatures.py": python.signatures(api),
        "bindings/rust/zarr-sys/src/declarations.rs": rust.declarations(api),
        "bindings/rust/zarr/src/capi.rs": rust_safe.functions(api),
        "capi/exports.map": exports.version_script(
            api, root / "capi/baseline.abi", ["zarr_private_netcdf_layer", "zarr_private_with_array"]
        ),
        "docs/api.md": reference.page(root),
        "src/mpi/exports.map": exports.version_script(
            mpi, root / "src/mpi/baseline.abi", ["zarr_private_mpi_layer"]
        ),
    }


def main() -> None:
    parser = argparse.ArgumentParser(prog="tools/generate", description=__doc__)
    parser.add_argument("root", type=Path, help="the top of the source tree")
    parser.add_argument(
        "--check", action="store_true", help="change nothing, and fail if a file is out of date"
    )
    arguments = parser.parse_args()
    try:
        files = {arguments.root / path: text for path, text in generate(arguments.root).items()}
    except headers.HeaderError as error:
        sys.exit(f"generate: {error}")
    # A file that is current keeps its time, so that nothing is rebuilt for it.
    stale = [path for path, text in files.items() if not path.exists() or path.read_text() != text]
    if arguments.check and stale:
        sys.exit("\n".join(f"generate: {path} is out of date; run ./dev generate" for path in stale))
    for path in stale:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(files[path])


if __name__ == "__main__":
    main()
