"""What a user of a binding has: an installed libzarr, a git URL, and a folder outside the checkout."""

import os
import subprocess
from collections.abc import Iterator
from pathlib import Path

import pytest
from bindings.headers import ROOT
from environment import plain_environment
from remote import servers


@pytest.fixture(scope="session")
def prefix() -> Path:
    """Where libzarr is installed."""
    return Path(os.environ.get("ZARR_PREFIX") or pytest.skip("set ZARR_PREFIX to an install, as ctest does"))


@pytest.fixture(scope="session")
def environment(prefix) -> dict[str, str]:
    """Finds that install, and reaches no host but loopback."""
    foreign = servers.foreign_variables()
    return {name: value for name, value in plain_environment().items() if name not in foreign} | {
        "PKG_CONFIG_PATH": str(prefix / "lib/pkgconfig"),
        "ZARR_LIBRARY": str(prefix / "lib/libzarr.so"),
        **servers.loopback_only(),
    }


@pytest.fixture(scope="session")
def repository(tmp_path_factory) -> str:
    """The URL of a git repository with the checkout's files as they are now, committed or not."""
    if not (ROOT / ".git").exists():
        pytest.skip("this is no git checkout")
    folder = tmp_path_factory.mktemp("repository")
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@localhost", "-c", "commit.gpgsign=false"]
    subprocess.run([*git, "init", "--quiet", "--initial-branch=main"], cwd=folder, check=True)
    for step in (["add", "--all"], ["commit", "--quiet", "--no-verify", "--message=Snapshot"]):
        subprocess.run([*git, f"--git-dir={folder}/.git", f"--work-tree={ROOT}", *step], cwd=ROOT, check=True)
    subprocess.run([*git, "checkout", "--quiet", "--force"], cwd=folder, check=True)
    return folder.as_uri()


@pytest.fixture(scope="session")
def s3_environment(tmp_path_factory) -> Iterator[dict[str, str]]:
    """The variables with which s3://data/ is a bucket of a MinIO on loopback."""
    program = os.environ.get("ZARR_MINIO") or pytest.skip("set ZARR_MINIO to minio, as ./dev test does")
    with servers.minio(program, tmp_path_factory.mktemp("minio")) as port:
        yield {
            "AWS_ENDPOINT_URL": f"http://127.0.0.1:{port}",
            "AWS_ACCESS_KEY_ID": servers.ACCESS_KEY,
            "AWS_SECRET_ACCESS_KEY": servers.SECRET_KEY,
        }
