"""With ZARR_NO_SKIPS=1 a skip is a failure, so that CI cannot pass for lack of a peer or a tool.

ZARR_TEST_LOCALE names a locale to run in.
"""

import locale
import os
from collections.abc import Generator
from typing import Any

import pytest


def pytest_configure() -> None:
    if name := os.environ.get("ZARR_TEST_LOCALE"):
        for category in (locale.LC_NUMERIC, locale.LC_TIME, locale.LC_COLLATE):
            locale.setlocale(category, name)
        assert locale.localeconv()["decimal_point"] == ","


def _fail_if_skipped(report: pytest.TestReport | pytest.CollectReport) -> None:
    if report.skipped and os.environ.get("ZARR_NO_SKIPS") == "1":
        reason = report.longrepr[2] if isinstance(report.longrepr, tuple) else report.longrepr
        report.outcome = "failed"
        report.longrepr = f"ZARR_NO_SKIPS=1 forbids this skip: {reason}"
        vars(report).pop("wasxfail", None)  # or pytest would not count the failure


# Wrappers of the old style, since Debian 12's pytest has no other.
@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_runtest_makereport() -> Generator[None, Any, None]:
    _fail_if_skipped((yield).get_result())


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_make_collect_report() -> Generator[None, Any, None]:
    _fail_if_skipped((yield).get_result())


def pytest_sessionfinish(session: pytest.Session, exitstatus: int) -> None:
    """A suite whose modules were all skipped has not failed."""
    reporter = session.config.pluginmanager.getplugin("terminalreporter")
    if exitstatus == pytest.ExitCode.NO_TESTS_COLLECTED and reporter.stats.get("skipped"):
        session.exitstatus = pytest.ExitCode.OK
