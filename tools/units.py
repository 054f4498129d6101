"""Maps source files to the units of a unity build that compile them: units.py BUILD_FOLDER

Both lists are paths, each ended by NUL. A file in no such unit stands for itself.
"""

import json
import re
import sys
from pathlib import Path


def units_by_source(build: Path) -> dict[Path, Path]:
    compiled = [Path(entry["file"]) for entry in json.loads((build / "compile_commands.json").read_text())]
    return {
        Path(source).resolve(): unit
        for unit in compiled
        if unit.parent.name == "Unity"
        for source in re.findall(r'^#include "(.*)"', unit.read_text(), re.MULTILINE)
    }


if __name__ == "__main__":
    units = units_by_source(Path(sys.argv[1]))
    sources = [Path(name).resolve() for name in sys.stdin.read().split("\0") if name]
    print(*sorted({units.get(source, source) for source in sources}), sep="\0", end="\0")
