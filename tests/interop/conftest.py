"""The peers and the test programs, as fixtures."""

import functools
import importlib
import os
from collections.abc import Iterator
from typing import Any

import pytest
from interop.model import Programs
from interop.worker import Worker


class _Remote:
    def __init__(self, worker: Worker, module: str) -> None:
        self._call = functools.partial(worker.call, module)

    def __getattr__(self, function: str) -> Any:
        return functools.partial(self._call, function)


@pytest.fixture(scope="session")
def worker() -> Iterator[Worker]:
    python = os.environ.get("ZARR_TENSORSTORE_PYTHON")
    if not python:
        pytest.skip("set ZARR_TENSORSTORE_PYTHON to a Python that has tensorstore and zarr 2.18")
    running = Worker(os.path.abspath(python) if os.sep in python else python)
    yield running
    running.close()


@pytest.fixture(scope="session")
def zarr() -> Any:
    return pytest.importorskip("zarr", minversion="3.2", reason="zarr-python 3 is not installed")


@pytest.fixture(scope="session")
def zarr3(zarr: Any) -> Any:
    return importlib.import_module("interop.peer_zarr3")


@pytest.fixture(scope="session")
def zarr2(worker: Worker) -> Any:
    return _Remote(worker, "interop.peer_zarr2")


@pytest.fixture(scope="session")
def tensorstore(worker: Worker) -> Any:
    return _Remote(worker, "interop.peer_tensorstore")


@pytest.fixture(scope="session")
def programs(tmp_path_factory: pytest.TempPathFactory) -> Programs:
    return Programs(tmp_path_factory.mktemp("programs"))


@pytest.fixture
def peer(request: pytest.FixtureRequest) -> Any:
    """The peer that the test's parameter names."""
    return request.getfixturevalue(request.param)
