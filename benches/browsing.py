"""The desk beside a large drive: how long its pages take, alone and in a crowd, and whether its memory grows."""

import random
import signal
import statistics
import subprocess
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlencode, urlsplit

import workloads
from measure import Command, Side, expect, resident_mib
from rows import Bench, Result, faster, flat
from watching import wait_until

PASSWORD = "correct horse"
CLIENTS = 20
CROWD_SECONDS = 40
# A client waits between these times before it asks for its next page, and a file arrives this often.
THINKING = (0.5, 1.5)
ARRIVAL_SECONDS = 2
# The address of each kind of page, and words that its answer must have.
PAGES = {
    "find": ("/?part={part}", "{part} Rev B.pdf"),
    "part": ("/part/{part}", "{part} Rev B.pdf"),
    "home": ("/", "Which drawing is current?"),
    "questions": ("/questions", ".bin"),
    "question": ("/question", ".bin"),
    "register": ("/register", "AB-1"),
    "search": ("/search?q={part}", "{part}"),
    "activity": ("/activity", "Activity"),
}
# A page that is not ready has this, and its time runs until it is.
RELOADS = b'http-equiv="refresh"'
SHARES = {"find": 16, "part": 4, "home": 4, "questions": 4, "question": 8, "activity": 2}
EVERYDAY = [kind for kind, share in SHARES.items() for _ in range(share)]
# These go through every file of the drive.
WHOLE_DRIVE = ["register", "search"]


class Client:
    def __init__(self, address: str, parts: int, seed: int) -> None:
        self.connection, self.parts, self.seeded = HTTPConnection(address), parts, random.Random(seed)
        self.connection.request("POST", "/login", urlencode({"name": "cora", "password": PASSWORD}))
        reply = self.connection.getresponse()
        self.connection.close()
        expect(reply.status == 303, "the client signs in")
        self.cookie = reply.getheader("set-cookie", "").split(";")[0]

    def time(self, kind: str) -> float:
        part = f"AB-{100_000 + self.seeded.randrange(self.parts)}"
        address, words = (text.format(part=part) for text in PAGES[kind])
        began = time.perf_counter()
        page = RELOADS
        while RELOADS in page:
            self.connection.request("GET", address, headers={"cookie": self.cookie})
            reply = self.connection.getresponse()
            page = reply.read()
        seconds = time.perf_counter() - began
        self.connection.close()
        expect(reply.status == 200 and words.encode() in page, f"{address} says {words} ({reply.status})")
        return seconds

    def browse(self, mix: list[str], until: float) -> list[tuple[str, float]]:
        timed = []
        while time.monotonic() < until:
            time.sleep(self.seeded.uniform(*THINKING))
            kind = self.seeded.choice(mix)
            timed.append((kind, self.time(kind)))
        return timed


@dataclass
class Served:
    root: Path
    pid: int
    clients: list[Client]


@contextmanager
def serving(bench: Bench, files: int, questions: int) -> Iterator[Served]:
    root, env = bench.drawings(files), {"FILES_AGENT_HOME": str(workloads.fresh(bench.work / "desk home"))}
    workloads.arrivals(root, 0)
    for number in range(questions):
        workloads.write(root / f"Incoming/odd{number}.bin", b"\0\1" + random.Random(number).randbytes(200))
    setup = Side("the set-up", bench.work, warm=True)
    setup.run([bench.binary, "--root", root, "tidy", "--apply"], env)
    add: Command = [bench.binary, "users", "add", "cora", "--role", "controller"]
    subprocess.run(add, env=env, input=PASSWORD.encode(), check=True, capture_output=True)
    serve: Command = [bench.binary, "--root", root, "serve", "--apply", "--listen", "127.0.0.1:0"]
    server = setup.start(serve, env, subprocess.DEVNULL, subprocess.PIPE)
    try:
        address = urlsplit(server.stdout.readline().decode() if server.stdout else "").netloc
        expect(bool(address), "the desk starts")
        yield Served(root, server.pid, [Client(address, files // 2, seed) for seed in range(CLIENTS)])
    finally:
        server.send_signal(signal.SIGTERM)
        server.wait()
        # Other rows share this drive.
        workloads.arrivals(root, 0)


def arrive(root: Path) -> Path:
    """Gives the path that the watcher should move it to."""
    number = time.monotonic_ns()
    name, staged = f"INV-{number}.pdf", root.parent / "staged"
    workloads.write(staged, workloads.document("Invoice", random.Random(number)))
    staged.rename(root / "Incoming" / name)
    return root / "Invoices" / name


def idle(served: Served, kind: str) -> float:
    client = served.clients[0]
    client.time(kind)
    seconds = []
    for _ in range(5 if kind in WHOLE_DRIVE else 30):
        # As in the crowd, a page starts from a processor at rest.
        time.sleep(0.05)
        seconds.append(client.time(kind))
    return statistics.median(seconds)


def crowd(served: Served, mix: list[str], seconds: int) -> dict[str, list[float]]:
    until, filed, timed = time.monotonic() + seconds, list[Path](), defaultdict(list)
    with ThreadPoolExecutor(CLIENTS) as pool:
        browsing = [pool.submit(client.browse, mix, until) for client in served.clients]
        while time.monotonic() < until:
            filed.append(arrive(served.root))
            time.sleep(ARRIVAL_SECONDS)
        expect(sum(path.exists() for path in filed) >= len(filed) - 3, "the watcher keeps up")
        for client in browsing:
            for kind, took in client.result():
                timed[kind].append(took)
    return timed


def memory(served: Served, requests: int) -> list[float]:
    """After each tenth of the requests."""
    sizes = []
    for number in range(1, requests + 1):
        mix = WHOLE_DRIVE if number % 500 < len(WHOLE_DRIVE) else EVERYDAY
        served.clients[number % CLIENTS].time(mix[number % len(mix)])
        if number % (requests // 10) == 0:
            sizes.append(resident_mib(served.pid))
    return sizes


def desk(bench: Bench) -> Iterable[Result]:
    files, questions, requests = bench.sized(100_000), bench.sized(2000), bench.sized(10_000)
    beside = f"beside {files:,} files and {questions:,} questions"
    with serving(bench, files, questions) as served:
        wait_until(arrive(served.root).exists, "the watcher files an arrival")
        alone = {kind: idle(served, kind) for kind in PAGES}
        ours, theirs = Side("the desk", bench.work, [alone["find"]]), Side("find -iname", bench.work)
        for _ in range(bench.repeat + 1):
            theirs.run(["find", served.root, "-iname", f"*{workloads.PART}*"])
        yield faster(f"An idle find page, {beside}", 5, ours, theirs)

        for which, mix in {"everyday pages": EVERYDAY, "pages of every kind": EVERYDAY + WHOLE_DRIVE}.items():
            timed = crowd(served, mix, bench.sized(CROWD_SECONDS))
            ratios = [took / alone[kind] for kind, all_times in timed.items() for took in all_times]
            slow = statistics.quantiles(ratios, n=20)[-1]
            sides = [
                Side(f"{kind}, {alone[kind] * 1000:.1f} idle", bench.work, timed[kind]) for kind in timed
            ]
            work = f"95% of {len(ratios):,} {which} for {CLIENTS} clients while the watcher files, {beside}"
            yield Result(work, sides, slow, "times their idle time", "at most 3", slow <= 3)

        yield flat(f"{requests:,} requests", memory(served, requests))
