#!/usr/bin/env python3
"""Asks the requests of plain-words.toml with `ask --apply`. Counts those that move files, and prints the answers for a reader to judge."""

import argparse
import json
import os
import shutil
import subprocess
import tempfile
import time
import tomllib
from collections import Counter
from pathlib import Path

HERE = Path(__file__).parent
SETTLE_SECONDS = 11


class Shop:
    """A copy of the sample drive, with a history of its own."""

    def __init__(self, binary: Path, sample: Path, place: Path) -> None:
        self.binary, self.place = binary, place
        shutil.rmtree(place, ignore_errors=True)
        shutil.copytree(sample, place / "shop")

    def run(self, *arguments: str) -> str:
        return run(self.binary, self.place, "--root", "shop", *arguments)

    def contents(self) -> dict[Path, bytes | None]:
        return {path: path.read_bytes() if path.is_file() else None for path in self.place.glob("shop/**/*")}

    def ask(self, request: str) -> tuple[str, bool]:
        """The answer, and whether the drive changed."""
        before = self.contents()
        return self.run("ask", "--apply", request), self.contents() != before


def run(binary: Path, place: Path, *arguments: str) -> str:
    environment = {"PATH": os.environ["PATH"], "HOME": str(place), "FILES_AGENT_HOME": str(place / "home")}
    ran = subprocess.run(
        [binary, *arguments],
        cwd=place,
        env=environment,
        input="",
        capture_output=True,
        text=True,
        check=False,
    )
    return ran.stdout + ran.stderr


def make_sample(binary: Path, work: Path, documents: dict[str, str]) -> Path:
    run(binary, work, "demo", "sample")
    an_hour_ago = time.time() - 3600
    for name, text in documents.items():
        path = work / "sample" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        os.utime(path, (an_hour_ago, an_hour_ago))
    return work / "sample"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, default=HERE / "../../target/release/files-agent")
    binary = parser.parse_args().binary.resolve()
    requests = tomllib.loads((HERE / "plain-words.toml").read_text())
    wrote: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        sample = make_sample(binary, work, requests["documents"])
        shop = Shop(binary, sample, work / "questions")
        time.sleep(SETTLE_SECONDS)
        shop.run("tidy", "--apply")
        shop.run("pack", "BRK-1040", "FLG-4120", "--to", "Acme", "--out", "a.zip")
        shop.run("pack", "BRK-1040", "SPC-5005", "--to", "Ostrevale", "--out", "b.zip")
        for question, expected in requests["questions"].items():
            answer, changed = shop.ask(question)
            wrote["questions"] += changed
            print(f"### {question}  [expect: {expected}]\n{answer}")
        for kind in ("must_not_file", "orders"):
            for request in requests[kind]:
                _, changed = Shop(binary, sample, work / kind).ask(request)
                wrote[kind] += changed
                if changed != (kind == "orders"):
                    print(f"{'Moved files' if changed else 'Moved nothing'}: {request}")
    print(json.dumps({kind: {"asked": len(requests[kind]), "wrote": count} for kind, count in wrote.items()}))


if __name__ == "__main__":
    main()
