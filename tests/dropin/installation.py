"""An installation of netCDF, and ways to run its tools and programs through the drop-in."""

import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest
from environment import plain_environment

PROGRAMS = Path(__file__).parent / "programs"


@dataclass
class Netcdf:
    """Keyword arguments in capitals are environment variables. `preload=False` leaves the drop-in out."""

    prefix: Path
    preload_library: Path
    folder: Path  # where programs run
    binaries: Path  # where compiled programs are kept for all tests

    def tool(self, name: str) -> Path:
        path = self.prefix / "bin" / name
        if not path.exists():
            pytest.skip(f"{path} is not installed")
        return path

    def config(self, option: str) -> str:
        return subprocess.check_output([self.tool("nc-config"), option], text=True).strip()

    def compile(self, name: str, *flags: str) -> Path:
        """Builds programs/NAME.c, which knows nothing of libzarr, against this libnetcdf."""
        program = self.binaries / f"{Path(name).name}-{abs(hash((self.prefix, flags)))}"
        if not program.exists():
            libraries = self.config("--libdir")
            command = [
                "cc",
                "-std=gnu11",
                "-Wall",
                "-Werror",
                str(PROGRAMS / f"{name}.c"),
                "-o",
                str(program),
            ]
            command += [f"-I{self.prefix}/include", f"-L{libraries}", f"-Wl,-rpath,{libraries}", *flags]
            # What conda-forge's library needs in turn is found only when it is loaded.
            command += ["-Wl,--allow-shlib-undefined", "-lnetcdf", "-lm"]
            subprocess.run(command, check=True, env=plain_environment())
        return program

    def environment(self, preload: bool = True, **settings: object) -> dict[str, str]:
        variables = dict(os.environ) if preload else plain_environment()
        if preload:  # after the sanitizer's runtime, if there is one
            variables["LD_PRELOAD"] = f"{variables.get('LD_PRELOAD', '')}:{self.preload_library}".lstrip(":")
        return variables | {name: str(value) for name, value in settings.items()}

    def start(self, *command: object, preload: bool = True, **settings: object) -> subprocess.Popen[str]:
        """A bare name stands for one of this installation's tools. All three streams are pipes."""
        program = command[0] if "/" in str(command[0]) else self.tool(str(command[0]))
        return subprocess.Popen(
            [str(word) for word in (program, *command[1:])],
            cwd=self.folder,
            env=self.environment(preload, **settings),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            errors="backslashreplace",
        )

    def run(
        self, *command: object, preload: bool = True, input: str = "", **settings: object
    ) -> subprocess.CompletedProcess[str]:
        with self.start(*command, preload=preload, **settings) as process:
            try:
                output, errors = process.communicate(input, timeout=600)
            finally:
                process.kill()
        return subprocess.CompletedProcess(process.args, process.returncode, output, errors)

    def output(self, *command: object, preload: bool = True, input: str = "", **settings: object) -> str:
        """What a run that must succeed has printed."""
        done = self.run(*command, preload=preload, input=input, **settings)
        assert done.returncode == 0, f"{done.args}: {done.stdout[-2000:]}{done.stderr}"
        return done.stdout
