"""Jobs that read a whole array or hierarchy. zarr/inspection.h lists their settings and fields."""

from collections.abc import Mapping
from ctypes import byref, c_double, c_void_p
from typing import Any

from ._library import ZarrError, lib
from ._marshal import Function, get_names, made, text
from ._places import Place, apply_settings, opened
from ._progress import Progress, reporting, unwatched

Row = dict[str, Any]


def _field(report: c_void_p, row: int, name: str) -> str | int | float:
    spelled: str = lib.zarr_report_text(report, row, text(name)).decode(errors="surrogateescape")
    number = c_double()
    try:
        lib.zarr_report_real(report, row, text(name), byref(number))
    except ZarrError:
        return spelled
    is_whole = spelled.lstrip("-").isdigit() and float(spelled) == number.value
    return int(spelled) if is_whole else number.value  # a double would round a uint64


def _inspect(
    job: Function,
    start: tuple[object, bytes],
    progress: Progress | None,
    settings: Mapping[str, object],
    *arguments: object,
) -> list[Row]:
    with made(lib.zarr_inspection_new, lib.zarr_inspection_free, *start) as handle:
        apply_settings(lib.zarr_inspection_set, handle, settings)
        with (
            reporting(lib.zarr_inspection_set_progress, handle, unwatched if progress is None else progress),
            made(job, lib.zarr_report_free, handle, *arguments) as report,
        ):
            return [
                {name: _field(report, row, name) for name in get_names(lib.zarr_report_fields, report, row)}
                for row in range(lib.zarr_report_count(report))
            ]


def verify(
    source: Place, path: str = "", *, clean: bool = False, progress: Progress | None = None
) -> list[Row]:
    """Decodes every document and stored chunk, with a row for each finding. `clean` removes leftovers."""
    with opened(source, path, mode="r+" if clean else "r") as start:
        return _inspect(lib.zarr_inspection_verify, start, progress, {"clean": clean})


def diff(
    first: Place,
    second: Place,
    path: str = "",
    *,
    second_path: str | None = None,
    progress: Progress | None = None,
    **settings: object,
) -> list[Row]:
    """Compares values and metadata, within `atol` and `rtol`, and gives a row for each difference."""
    with opened(first, path) as start, opened(second, path if second_path is None else second_path) as other:
        return _inspect(lib.zarr_inspection_diff, start, progress, settings, *other)


def stats(
    source: Place, path: str = "", *, progress: Progress | None = None, **settings: object
) -> list[Row]:
    """Gives a row for each array, with its minimum, maximum, mean and missing count."""
    with opened(source, path) as start:
        return _inspect(lib.zarr_inspection_stats, start, progress, settings)


def tune(source: Place, path: str = "", *, progress: Progress | None = None, **settings: object) -> list[Row]:
    """Tries codecs, or those in the list `codec`, on a sample of the chunks, and gives a row for each."""
    with opened(source, path) as start:
        return _inspect(lib.zarr_inspection_tune, start, progress, settings)
