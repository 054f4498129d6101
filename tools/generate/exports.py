"""The linker's list of the symbols that a library exports, with their versions."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from headers import Api
from layout import NOTICE, paragraphs


def version_script(api: Api, baseline: Path, private: Sequence[str] = ()) -> str:
    """A function keeps the version that the baseline of the ABI records. New ones get the next version.

    The `private` ones are for libzarr's other libraries of the same release, and promise nothing.
    """
    released = re.findall(r"<elf-symbol name='(\w+)' version='(\w+)\.(\d+)'", baseline.read_text())
    prefix = released[0][1]  # such as ZARR_1, since the major version never changes
    minors = {name: int(minor) for name, _, minor in released}
    upcoming = max(minors.values()) + 1
    names_by_minor = defaultdict(list)
    for name in sorted({*minors, *(function.name for function in api.functions)}):
        names_by_minor[minors.get(name, upcoming)].append(name)

    versions = []
    ending = ["  local: *;", "};"]  # which hides all else, such as the instances of standard templates
    for minor, names in sorted(names_by_minor.items()):
        versions.append([f"{prefix}.{minor} {{", "  global:", *(f"    {name};" for name in names), *ending])
        ending = [f"}} {prefix}.{minor};"]
    if private:
        versions.append(["ZARR_PRIVATE {", "  global:", *(f"    {name};" for name in private), "};"])
    return paragraphs([f"/* {NOTICE} */"], *versions)
