"""The check of the layers and their owners fails where it should."""

import subprocess
import sys
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[2] / "tools" / "check_layers.py"


def assert_judged(root, path, text, reason):
    (root / path).parent.mkdir(parents=True)
    (root / path).write_text(text + "\n")
    done = subprocess.run([sys.executable, SCRIPT, root], capture_output=True, text=True, check=False)
    assert done.returncode == (1 if reason else 0)
    assert (reason or "") in done.stderr


@pytest.mark.parametrize(
    ("path", "header", "reason"),
    [
        ("src/codec/a.cpp", "index/grid.h", None),
        ("src/codec/a.cpp", "codec/chain.h", None),
        ("capi/a.cpp", "tree/array.h", None),
        ("src/base/a.h", "store/store.h", "base may not use store"),
        ("src/index/a.cpp", "metadata/v2.h", "index may not use metadata"),
        ("src/codec/a.cpp", "../tree/array.h", "evades"),
        ("src/tree/a.cpp", "zarr/array.h", "below the C API"),
        ("src/misc/a.cpp", "vector", "no layer"),
        ("bindings/cpp/a.cpp", "base/text.h", "public headers"),
        ("src/chunks/a.cpp", "tree/hierarchy.h", "chunks may not use tree"),
        ("src/cf/a.cpp", "dataset/variable.h", "cf may not use dataset"),
        ("src/netcdf/a.cpp", "cli/command.h", "netcdf may not use cli"),
        ("src/cli/plot/a.cpp", "cf/packing.h", None),
        ("src/cli/a.cpp", "zarr.h", "below the C API"),
        ("src/mpi/a.cpp", "zarr/collective.h", None),
        ("src/mpi/a.cpp", "mpi/plan.h", None),
        ("src/copy/a.cpp", "mpi/ranks.h", "copy may not use mpi"),
        ("src/mpi/a.cpp", "index/box.h", "public headers"),
        ("src/chunks/a.cpp", "chunks/internal/cache.h", None),
        ("src/tree/a.cpp", "chunks/internal/cache.h", "private to ChunkIO"),
        ("capi/a.cpp", "chunks/internal/background.h", "private to ChunkIO"),
    ],
)
def test_an_include_is_judged_by_its_layer(tmp_path, path, header, reason):
    assert_judged(tmp_path, path, f'#include "{header}"', reason)


@pytest.mark.parametrize(
    ("code", "owner", "other", "reason"),
    [
        ("int made = pipe2(ends, O_CLOEXEC);", "base/platform.cpp", "base/buffer.cpp", "not portable"),
        ("#include <jansson.h>", "base/json/parse.cpp", "metadata/v3.cpp", "Json::parse()"),
        ("if (settings.write_buffer_bytes > 0) {}", "chunks/write.cpp", "dataset/ragged.cpp", "ChunkIO's"),
        ("store.open(key, chain.first_read(shape, true));", "chunks/read.cpp", "copy/pass.cpp", "ChunkIO's"),
        ("  Team team(settings.threads);", "chunks/threads.cpp", "inspect/diff.cpp", "choose_team"),
        ("array.assume(length);", "tree/appender.cpp", "dataset/steps.cpp", "Appender's"),
        ("io.run_commit(this, 0, job);", "tree/appender.cpp", "tree/resize.cpp", "Appender's"),
        ("snapshot.guard = Guard::if_available;", "tree/appender.cpp", "dataset/access.cpp", "Appender's"),
    ],
)
def test_only_its_owner_may_do_a_job(tmp_path, code, owner, other, reason):
    assert_judged(tmp_path / "owner", f"src/{owner}", code, None)
    assert_judged(tmp_path / "other", f"src/{other}", code, reason)


@pytest.mark.parametrize("code", ["// Set cache_bytes.", 'set("cache_bytes");', "  Team alone(1);"])
def test_words_and_a_lone_thread_break_no_rule(tmp_path, code):
    assert_judged(tmp_path, "src/cli/a.cpp", code, None)
