"""One function for each measurement. Each checks the results as it times them."""

import itertools
import json
import os
import subprocess
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from subprocess import Popen
from typing import Any

import peers
import workloads
from measure import Command, Failure, Side, expect, interleave, resident_mib
from workloads import PART, fresh, kept

CALLS = 1000
Send = Callable[[str, dict[str, object]], bytes]
LATENCY_MS = 50
Record = dict[str, Any]


@dataclass
class Result:
    work: str
    sides: list[Side]
    ratio: float
    unit: str
    target: str
    met: bool


def flat(work: str, sizes: list[float]) -> Result:
    """`sizes` are the MiB in use after each tenth of the work."""
    growth, seen = sizes[-1] / sizes[0], " ".join(f"{size:.0f}" for size in sizes)
    work = f"Memory over {work} ({seen} MiB)"
    return Result(work, [], growth, "times that after the first tenth", "at most 1.1", growth <= 1.1)


def faster(work: str, times: float, ours: Side, *others: Side) -> Result:
    ratio = min(other.median for other in others) / ours.median
    return Result(work, [ours, *others], ratio, "times as fast", f"at least {times}", ratio >= times)


@dataclass
class Bench:
    binary: Path
    work: Path
    repeat: int
    shrink: int

    def sized(self, count: int) -> int:
        return max(count // self.shrink, 1)

    def sides(self, *names: str) -> list[Side]:
        return [Side(name, self.work) for name in names]

    def home(self) -> dict[str, str]:
        """A home with no cache and no history. It has the audit key, which is made once in a user's life."""
        home = self.work / "home"
        for folder in home.glob("*/"):
            if folder.name != "seals":
                fresh(folder)
        return {"FILES_AGENT_HOME": str(home)}

    def ours(self, side: Side, *arguments: str | Path, env: dict[str, str] | None = None) -> list[Record]:
        return list(json.loads(side.run([self.binary, "--json", *arguments], env or self.home()))["records"])

    def drawings(self, count: int) -> Path:
        return kept(self.work / f"drawings-{count}", partial(workloads.drawings, count=count))

    def current(self, side: Side, root: Path) -> set[str]:
        """Every drawing that `find` names."""
        records = self.ours(side, "--root", root, "find", PART)
        current = [record["target_label"] for record in records if record["action"] == "current_drawing"]
        expect(current == [f"{PART} Rev B.pdf"], "revision B is current")
        return {record["target_id"] for record in records}

    def tidy(
        self, side: Side, root: Path, count: int, peer: Command | None = None, pdfs: bool = False
    ) -> None:
        homes = workloads.arrivals(root, count, pdfs)
        side.run(peer or [self.binary, "--root", root, "tidy", "--apply", "--json"], self.home())
        found = {
            name: home for home in ["Incoming", *workloads.RULES.values()] for name in os.listdir(root / home)
        }
        expect(found == homes, f"{side.name} puts every file where its rule says")


def ask(bench: Bench) -> Iterable[Result]:
    ours, theirs = bench.sides("files-agent", "organize --version")
    question = "Find the drawing for part J-BRKT-04, and tidy the incoming folder."

    def asked() -> None:
        actions = {record["action"] for record in bench.ours(ours, "ask", question)}
        expect({"current_drawing", "plan_move"} <= actions, "the answer has a drawing and a plan")

    def version() -> None:
        expect("organize" in theirs.run([peers.organize(), "--version"]), "organize gives its version")

    interleave(bench.repeat * 4, asked, version)
    yield faster("Offline ask, whole process", 20, ours, theirs)


def tidy(bench: Bench) -> Iterable[Result]:
    ours, theirs = bench.sides("files-agent", "organize run")
    root, rules = bench.work / "arrivals", bench.work / "organize.yaml"
    rules.write_text(json.dumps(workloads.organize_rules(root)))
    peer: Command = [peers.organize(), "run", "--format", "jsonl", rules]
    interleave(
        bench.repeat, lambda: bench.tidy(ours, root, 10_000), lambda: bench.tidy(theirs, root, 10_000, peer)
    )
    yield faster("Tidy 10,000 files by 6 house rules, applied", 10, ours, theirs)


def duplicates(bench: Bench) -> Iterable[Result]:
    def our_groups(side: Side, root: Path, env: dict[str, str] | None) -> list[list[str]]:
        groups: dict[str, list[str]] = {}
        for record in bench.ours(side, "--root", root, "duplicates", env=env):
            if record["action"] == "duplicate":
                groups.setdefault(record["details"]["original_id"], []).append(record["target_id"])
        expect(len(groups) == bench.sized(2000), "the copies are found")
        return sorted(sorted(f"{root}/{file}" for file in [first, *rest]) for first, rest in groups.items())

    def groups(side: Side, *command: str | Path) -> list[list[str]]:
        return sorted(sorted(group.splitlines()) for group in side.run(command).strip().split("\n\n"))

    count = bench.sized(20_000)
    for layout in ("scattered", "adjacent"):
        cold, warm, jdupes, fclones = bench.sides(
            "files-agent, cold", "files-agent, warm", "jdupes", "fclones"
        )
        make = partial(workloads.copies, count=count, adjacent=layout == "adjacent")
        root = kept(bench.work / f"copies-{layout}-{count}", make)
        interleave(
            bench.repeat * 2,
            partial(our_groups, cold, root, None),
            partial(our_groups, warm, root, {"FILES_AGENT_HOME": str(fresh(bench.work / "warm home"))}),
            partial(groups, jdupes, peers.debian("jdupes", "jdupes"), "--recurse", "--quiet", root),
            partial(groups, fclones, peers.fclones(), "group", "--format", "fdupes", root),
        )
        work = f"Duplicates in {count:,} files, the copies {layout}"
        yield faster(work, 1.2, cold, jdupes, fclones)
        yield faster(work, 3, warm, jdupes, fclones)


def find(bench: Bench) -> Iterable[Result]:
    ours, theirs = bench.sides("files-agent", "find -iname")
    root = bench.drawings(100_000)

    def found() -> set[str]:
        return {
            os.path.relpath(path, root)
            for path in theirs.run(["find", root, "-iname", f"*{PART}*"]).splitlines()
        }

    interleave(bench.repeat * 4, partial(bench.current, ours, root), found)
    yield faster("find PART in 100,000 files", 1, ours, theirs)


def pdfs(bench: Bench) -> Iterable[Result]:
    ours, theirs = bench.sides("files-agent", "pdftotext")
    root, home = kept(bench.work / "documents", workloads.filed_documents), bench.home()
    pdftotext = peers.debian("pdftotext", "poppler-utils")
    our_seeds, their_seeds = itertools.count(1), itertools.count(1)

    def filed(side: Side, seed: int) -> list[str]:
        workloads.scans(root, seed)
        bench.ours(side, "--root", root, "tidy", "--apply", env=home)
        return [scan.parent.name for scan in sorted(root.glob("*/scan*.pdf"), key=lambda scan: scan.name)]

    def headings() -> list[str]:
        workloads.scans(root, next(their_seeds))
        scans = sorted(root.glob("Incoming/*"))
        text = theirs.run(["sh", "-ec", 'for scan; do "$0" "$scan" -; done', pdftotext, *scans])
        return [page.split()[0] for page in text.split("\f")[:-1]]

    filed(Side("the run that fills the cache", bench.work), 0)
    interleave(bench.repeat, lambda: filed(ours, next(our_seeds)), headings)
    yield faster("Tidy 100 new PDFs beside 5,000 filed, applied", 1, ours, theirs)


@contextmanager
def session(side: Side, command: Command, env: dict[str, str]) -> Iterator[tuple[Popen[bytes], Send]]:
    """An MCP server on stdio, after the handshake, and a way to send it one message and get the reply."""
    with side.start(command, env, subprocess.PIPE, subprocess.PIPE) as server:
        requests, replies, ids = server.stdin, server.stdout, itertools.count()
        assert requests and replies

        def send(method: str, params: dict[str, object]) -> bytes:
            notifies = method.startswith("notifications/")
            message = {"jsonrpc": "2.0", "method": method, "params": params} | (
                {} if notifies else {"id": next(ids)}
            )
            requests.write(json.dumps(message).encode() + b"\n")
            requests.flush()
            return b"" if notifies else replies.readline()

        client = {"name": "bench", "version": "1"}
        send("initialize", {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client})
        send("notifications/initialized", {})
        yield server, send


def listed(side: Side, command: Command, env: dict[str, str], call: dict[str, object]) -> set[str]:
    """Times CALLS calls, one after another, once the server has warmed up on as many."""
    with session(side, command, env) as (server, send):
        for _ in range(2):
            began = time.perf_counter()
            lines = [send("tools/call", call) for _ in range(CALLS)]
            seconds = time.perf_counter() - began
    side.record(server.returncode, seconds)
    texts = {json.loads(line)["result"]["content"][0]["text"] for line in lines}
    expect(len(texts) == 1, f"{side.name} answers every call alike")
    return {word for word in texts.pop().split() if word.endswith(".txt")}


def mcp(bench: Bench) -> Iterable[Result]:
    ours, theirs = bench.sides("files-agent", "filesystem server")
    root, names = fresh(bench.work / "hundred"), {f"note-{number:03}.txt" for number in range(100)}
    for name in names:
        workloads.write(root / name, name.encode())
    serve: Command = [bench.binary, "--root", root, "mcp", "serve"]
    their_call: dict[str, object] = {"name": "list_directory", "arguments": {"path": str(root)}}
    agreed = interleave(
        bench.repeat,
        lambda: listed(ours, serve, bench.home(), {"name": "list_files", "arguments": {}}),
        partial(listed, theirs, [peers.filesystem_server(), root], {}, their_call),
    )
    expect(all(found == names for found in agreed), "the 100 files are listed")
    yield faster(f"{CALLS:,} list_files calls over stdio, 100 files", 1, ours, theirs)


def served(bench: Bench) -> Iterable[Result]:
    """One call in 50 moves a file or puts it back. The others read."""
    (ours,), calls, root = bench.sides("files-agent"), bench.sized(50_000), fresh(bench.work / "served")
    ours.run([bench.binary, "demo", root])
    reads = [
        ("list_files", {"folder": "Quality"}),
        ("file_contents", {"file": "INV-2041.pdf"}),
        ("find_drawing", {"part_code": "BRK-1040"}),
        ("search_files", {"query": "micrometer"}),
    ]
    writes = itertools.cycle(
        [("move_file", {"file": "PO-7714.pdf", "to": "HR"}), ("undo_run", {"run": "last"})]
    )
    serve: Command = [bench.binary, "--root", root, "--permission-mode", "allow", "mcp", "serve"]
    with session(ours, serve, bench.home()) as (server, send):
        sizes = []
        for number in range(1, calls + 1):
            name, arguments = reads[number % len(reads)] if number % 50 else next(writes)
            expect(b'"isError":false' in send("tools/call", {"name": name, "arguments": arguments}), name)
            if number % (calls // 10) == 0:
                sizes.append(resident_mib(server.pid))
    yield flat(f"{calls:,} MCP calls", sizes)


def keystone(bench: Bench) -> Iterable[Result]:
    (ours,) = bench.sides("files-agent")

    def applied() -> None:
        serve: Command = [bench.binary, "harness", "serve", "--port", "0", "--latency-ms", str(LATENCY_MS)]
        fake = Side("the fake platform", bench.work, warm=True)
        with fake.start(serve, bench.home(), subprocess.DEVNULL, subprocess.PIPE) as server:
            try:
                url = server.stdout.readline().decode().strip() if server.stdout else ""
                # With no address, a live run would go to the real platform.
                if not url.startswith("http://127.0.0.1:"):
                    raise Failure("The fake platform did not start. Try `files-agent harness serve`.")
                env = {"AGENTSWITCH_BASE_URL": url, "AS_KEYSTONE_PASSWORD": "sample", "AS_ALLOW_WRITES": "1"}
                run = bench.ours(
                    ours, "--target", "live", "--live-apply", "tidy", "--apply", env=bench.home() | env
                )
            finally:
                server.terminate()
        done = [record["action"] for record in run if record["status"] in ("applied", "escalated")]
        expect((done.count("move"), done.count("escalate")) == (5, 4), "5 files move and 4 are escalated")

    interleave(bench.repeat, applied)
    trips = ours.median * 1000 / LATENCY_MS
    work = f"Keystone tidy, applied, at {LATENCY_MS} ms a request"
    yield Result(work, [ours], trips, "round trips", "at most 28", trips <= 28)


def scale(bench: Bench) -> Iterable[Result]:
    roots = [bench.drawings(100_000), bench.drawings(1_000_000)]
    jobs: dict[str, Callable[[Side, Path], object]] = {
        "find PART": bench.current,
        "Tidy 1,000 arrivals": partial(bench.tidy, count=1000),
    }
    for work, job in jobs.items():
        small, large = sides = bench.sides("100,000 files", "1,000,000 files")
        interleave(bench.repeat, *(partial(job, side, root) for side, root in zip(sides, roots)))
        ratio = large.median / small.median
        met = ratio <= 12 and large.peak_mib < 512
        yield Result(
            f"{work}, on ten times the files",
            sides,
            ratio,
            "times the time",
            "at most 12, under 512 MiB",
            met,
        )


ROWS = {row.__name__: row for row in (ask, tidy, duplicates, find, pdfs, mcp, served, keystone, scale)}
