"""The comparison with the baseline of the ABI fails where it should."""

import shutil
import subprocess
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[2] / "tools" / "abi.sh"
RELEASED = {
    "types": "typedef int32_t status; typedef status (*callback)(int64_t);",
    "read": "status read_it(struct array *a, int64_t start, callback done)",
    "close": "void close_it(struct array *a, struct store *s)",
    "private": "struct array { int rank; }; struct store { int mode; };",
    "versions": "V_1.0 { global: read_it; close_it; local: *; };",
    "debug": "-gdwarf-4",
}
NEW = "void close_it(struct array *a, struct store *s) {} void new_one(void)"


def run(action, folder, parts):
    (folder / "include").mkdir(exist_ok=True)
    (folder / "include/api.h").write_text(
        f"#include <stdint.h>\nstruct array; struct store; {parts['types']}"
    )
    source = "#include <api.h>\n{private} {read} {{ return 0; }} {close} {{}}".format(**parts)
    (folder / "api.c").write_text(source)
    (folder / "map").write_text(parts["versions"])
    flags = [parts["debug"], "-shared", "-fPIC", "-Iinclude", "-Wl,--version-script=map,-soname,api.so"]
    subprocess.run(["cc", *flags, "api.c", "-o", "api.so"], cwd=folder, check=True)
    command = [SCRIPT, action, "baseline", "api.so", "include"]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)


@pytest.mark.skipif(not shutil.which("abidiff"), reason="libabigail is not installed")
@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({}, None),
        ({"private": "struct array { double more; long rank; }; struct store { char mode; };"}, None),
        ({"close": NEW, "versions": RELEASED["versions"] + "V_1.1 { new_one; } V_1.0;"}, None),
        (
            {"close": NEW, "versions": "V_1.0 { global: read_it; close_it; new_one; local: *; };"},
            "new version",
        ),
        (
            {
                "close": NEW.replace("new_one", "zarr_private_one"),
                "versions": "V_1.0 { global: read_it; close_it; zarr_private_one; local: *; };",
            },
            None,
        ),
        ({"versions": "V_1.0 { global: read_it; local: *; };"}, "removed or changed"),
        ({"versions": "V_1.1 { global: read_it; close_it; local: *; };"}, "removed or changed"),
        ({"read": "status read_it(struct array *a, int32_t start, callback done)"}, "removed or changed"),
        ({"read": "status read_it(struct array *a, int64_t start)"}, "removed or changed"),
        ({"close": "void close_it(struct store *s, struct array *a)"}, "removed or changed"),
        ({"types": RELEASED["types"].replace("int32_t", "int64_t")}, "removed or changed"),
        ({"types": RELEASED["types"].replace("(int64_t)", "(double)")}, "removed or changed"),
        ({"debug": "-g0"}, "debug information"),
    ],
)
def test_only_what_breaks_a_program_is_refused(tmp_path, change, reason):
    assert run("update", tmp_path, RELEASED).returncode == 0
    done = run("check", tmp_path, RELEASED | change)
    assert done.returncode == (1 if reason else 0), done.stdout + done.stderr
    assert (reason or "") in done.stderr
