"""Timing programs side by side."""

import os
import statistics
import subprocess
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

Command = Sequence[str | Path]


class Failure(Exception):
    """A program failed or gave a wrong result, so its time means nothing."""


def expect(holds: bool, what: str) -> None:
    if not holds:
        raise Failure(f"Expected that {what}.")


@dataclass
class Side:
    """One contestant. Its first run warms the caches and gives the peak memory; the others are timed."""

    name: str
    work: Path
    seconds: list[float] = field(default_factory=list)
    peak_mib: float = 0
    warm: bool = False

    @property
    def median(self) -> float:
        return statistics.median(self.seconds)

    def start(
        self, command: Command, env: dict[str, str], stdin: int, stdout: int
    ) -> subprocess.Popen[bytes]:
        # A child's own count starts at its parent's size, so a small parent has to take it.
        weigh: Command = [] if self.warm else ["time", "-q", "-f", "%M", "-o", self.work / "peak"]
        # None of the user's keys, servers or collectors reach a run.
        env = {"PATH": os.environ["PATH"], "HOME": str(self.work), "LANG": "C.UTF-8", **env}
        with open(self.work / "stderr", "wb") as stderr:
            return subprocess.Popen(
                [*weigh, *command], cwd=self.work, env=env, stdin=stdin, stdout=stdout, stderr=stderr
            )

    def record(self, exit_code: int, seconds: float) -> None:
        if exit_code != 0:
            said = (self.work / "stderr").read_text(errors="replace")[-500:]
            raise Failure(f"{self.name} ended with exit code {exit_code}: {said}")
        if self.warm:
            self.seconds.append(seconds)
        else:
            self.peak_mib, self.warm = int((self.work / "peak").read_text()) / 1024, True

    def run(self, command: Command, env: dict[str, str] | None = None) -> str:
        """Times a whole process, and gives what it printed."""
        # Our syncs must not pay for what the set-up or the other side left unwritten.
        os.sync()
        with open(self.work / "stdout", "wb") as stdout:
            began = time.perf_counter()
            exit_code = self.start(command, env or {}, subprocess.DEVNULL, stdout.fileno()).wait()
            self.record(exit_code, time.perf_counter() - began)
        return (self.work / "stdout").read_text()


def interleave(rounds: int, *turns: Callable[[], object]) -> list[object]:
    """Plays a warm-up and `rounds` rounds, each opened by the next side. All sides must give the same result."""
    agreed = []
    for number in range(rounds + 1):
        first = number % len(turns)
        results = [turn() for turn in turns[first:] + turns[:first]]
        expect(all(result == results[0] for result in results), "all sides give the same result")
        agreed.append(results[0])
    return agreed


def resident_mib(pid: int) -> float:
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return next(int(line.split()[1]) / 1024 for line in lines if line.startswith("VmRSS:"))
