"""Times whole processes."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

MAXRSS_PER_MIB = 1 << 20 if sys.platform == "darwin" else 1 << 10
HEADING = f"{'wall':>11}{'CPU':>12}{'peak memory':>12}"


class Cost(NamedTuple):
    wall: float
    cpu: float
    peak_mib: float

    def __str__(self) -> str:
        return f"{self.wall:9.3f} s {self.cpu:9.3f} s {self.peak_mib:7.0f} MiB"


class Tool(NamedTuple):
    path: Path
    runs: int

    def median(self, *arguments: str | Path) -> Cost:
        """Of `runs` processes, after one that fills the system's file cache."""
        samples = [self.once(*arguments) for _ in range(self.runs + 1)][1:]
        return Cost(*map(statistics.median, zip(*samples, strict=True)))

    def once(self, *arguments: str | Path, output: Path = Path(os.devnull)) -> Cost:
        with output.open("w") as out, tempfile.TemporaryFile("w+") as errors:
            start = time.perf_counter()
            process = subprocess.Popen([self.path, *arguments], stdout=out, stderr=errors)
            _, status, usage = os.wait4(process.pid, 0)
            wall = time.perf_counter() - start
            process.returncode = os.waitstatus_to_exitcode(status)
            if process.returncode not in (0, 1, 3):
                errors.seek(0)
                raise SystemExit(f"{self.path} ended with status {process.returncode}:\n{errors.read()}")
        return Cost(wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / MAXRSS_PER_MIB)
