"""What a file under rows/ gives the benchmark: a function `rows(places)` that yields a `Row` for each job.

Rows run in a scratch folder, with the peers first on PATH.
"""

import filecmp
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path


# The status of a peer that was stopped.
STOPPED = 124


def prepared(script: str) -> Path:
    """Runs a script under setup/, and returns the folder that it has filled."""
    return Path(subprocess.check_output([Path(__file__).resolve().parent / "setup" / script], text=True).strip())


@dataclass(frozen=True)
class Places:
    peers: Path
    corpus: Path

    def library(self, machine: str, pattern: str) -> Path:
        """The largest file of that name among a machine's packages."""
        return max((self.corpus / "files" / machine).rglob(pattern), key=lambda path: path.lstat().st_size)


@dataclass(frozen=True)
class Result:
    seconds: float
    megabytes: float
    status: int
    output: Path


def same_output(ours: Result, peer: Result) -> bool:
    return ours.status == peer.status and filecmp.cmp(ours.output, peer.output, shallow=False)


def same_status(ours: Result, peer: Result) -> bool:
    return ours.status == peer.status


def shell(script: str) -> Callable[[], object]:
    return lambda: subprocess.run(["bash", "-ec", script], check=True)


@dataclass(frozen=True)
class Row:
    title: str
    # What follows `elfwright`.
    command: str
    # Command lines by name. Results are checked against the first, and times against the fastest.
    peers: dict[str, str]
    # The ratio to reach; None where starting a process takes most of the time.
    goal: float | None
    agrees: Callable[[Result, Result], bool] = same_output
    stdin: Path | None = None
    # A peer is stopped once it has taken this many times as long as elfwright.
    patience: float | None = None
    prepare: Callable[[], object] = lambda: None
