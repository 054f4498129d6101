"""Calls the peers that need another Python. Requests and answers are pickled over stdin and stdout."""

import importlib
import os
import pickle
import subprocess
import sys
import traceback
import warnings
from pathlib import Path
from typing import Any

from environment import plain_environment


class Worker:
    def __init__(self, python: str) -> None:
        self._process = subprocess.Popen(
            [python, "-m", "interop.worker"],
            cwd=Path(__file__).parent.parent,
            env=plain_environment(),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )

    def call(self, module: str, function: str, *arguments: Any) -> Any:
        pickle.dump((module, function, arguments), self._process.stdin)
        self._process.stdin.flush()
        failure, result = pickle.load(self._process.stdout)
        if failure:
            raise RuntimeError(f"{module}.{function} failed:\n{failure}")
        return result

    def close(self) -> None:
        self._process.communicate(timeout=30)


def _serve() -> None:
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a peer prints must not pass for an answer
    warnings.simplefilter("ignore")
    while sys.stdin.buffer.peek(1):
        module, function, arguments = pickle.load(sys.stdin.buffer)
        try:
            answer = pickle.dumps((None, getattr(importlib.import_module(module), function)(*arguments)))
        except Exception:
            answer = pickle.dumps((traceback.format_exc(), None))
        answers.write(answer)
        answers.flush()


if __name__ == "__main__":
    _serve()
