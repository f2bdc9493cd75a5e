#!/usr/bin/env python3
"""Measure learned filing on trees that people filed.

For each seed, a random quarter of a tree's documents is pulled into Incoming as scan0001.pdf and so on,
with some strangers, and `files-agent tidy` plans where they go. It works on a copy and fetches nothing.
The exit code is 1 if a document would go to a wrong folder or a stranger would move.
"""

import argparse
import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

DOCUMENTS = {".pdf", ".docx", ".xlsx", ".xls", ".pptx", ".odt", ".ods", ".eml", ".jpg", ".jpeg", ".png"}
LONG_AGO = 1_600_000_000
STRANGERS_EACH_SEED = 20
COLUMNS = ("pulled", "readable", "right", "asked", "wrong", "strangers", "strangers moved")


@dataclass
class Result:
    counts: Counter[str] = field(default_factory=Counter)
    asked_by_folder: Counter[str] = field(default_factory=Counter)
    mistakes: list[str] = field(default_factory=list)


def documents(tree: Path) -> list[Path]:
    return sorted(path for path in tree.rglob("*") if path.is_file() and path.suffix.lower() in DOCUMENTS)


def settled_copy(source: Path, copy: Path) -> Path:
    """Copy a tree, unless an earlier run did, and date its files so that none has to wait."""
    if not copy.exists():
        shutil.copytree(source, copy, ignore=shutil.ignore_patterns(".*"))
        for path in copy.rglob("*"):
            os.utime(path, (LONG_AGO, LONG_AGO))
    return copy


def scan_of(original: Path, scan: Path) -> Path:
    """Make a picture of the first page, with no text layer."""
    command = ["pdftoppm", "-gray", "-jpeg", "-r", "150", "-singlefile", str(original), str(scan)]
    subprocess.run(command, check=True, capture_output=True)
    picture = scan.with_suffix(".jpg")
    os.utime(picture, (LONG_AGO, LONG_AGO))
    return picture


def plan(options: argparse.Namespace, root: Path) -> dict[str, Any]:
    """The record of each file in Incoming, by name."""
    path = os.environ["PATH"] if options.ocr else ""
    environment = {**os.environ, "FILES_AGENT_HOME": str(options.work / f"home-{options.ocr}"), "PATH": path}
    command = [str(options.binary.resolve()), "--root", str(root), "--json", "tidy"]
    report = json.loads(subprocess.run(command, env=environment, check=True, capture_output=True).stdout)
    return {it["target_label"]: it for it in report["records"] if it["action"].startswith("plan_")}


def trial(options: argparse.Namespace, root: Path, strangers: list[Path], seed: int, result: Result) -> None:
    chance = random.Random(seed)
    filed = documents(root)
    pulled = chance.sample(filed, len(filed) // 4)
    sources = pulled + chance.sample(strangers, min(len(strangers), STRANGERS_EACH_SEED))
    incoming, aside = root / "Incoming", Path(tempfile.mkdtemp(dir=options.work))
    incoming.mkdir()
    scanned = [path for path in pulled if path.suffix.lower() == ".pdf"][: options.scans]
    arrivals: dict[str, Path] = {}
    moved: list[tuple[Path, Path]] = []
    try:
        for number, source in enumerate(sources, 1):
            stem = f"scan{number:04}"
            place = (aside if source in scanned else incoming) / f"{stem}{source.suffix.lower()}"
            moved.append((source.rename(place), source))
            if source in scanned:
                arrivals[scan_of(place, incoming / stem).name] = source
            elif not scanned or source not in pulled:
                arrivals[place.name] = source
        records = plan(options, root)
    finally:
        for place, source in moved:
            place.rename(source)
        shutil.rmtree(incoming)
        aside.rmdir()
    for name, source in arrivals.items():
        tally(result, records[name], source.relative_to(root) if source in pulled else None, source.name)


def tally(result: Result, record: dict[str, Any], home: Path | None, name: str) -> None:
    """Count one decision. A stranger has no home."""
    to = record["details"]["to_folder_id"]
    is_wrong = to is not None and (home is None or to != home.parent.as_posix())
    if is_wrong:
        result.mistakes.append(f"{home or name} -> {to}")
    if home is None:
        result.counts.update({"strangers": 1, "strangers moved": is_wrong})
    elif to is None and "could not be read" in record["details"]["why"]:
        result.counts["pulled"] += 1
    else:
        result.counts.update(["pulled", "readable", "wrong" if is_wrong else "right" if to else "asked"])
        result.asked_by_folder[home.parts[0]] += to is None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trees", nargs="+", type=Path)
    parser.add_argument("--binary", type=Path, default=Path("target/release/files-agent"))
    parser.add_argument("--strangers", type=Path, help="a tree of documents that belong in none of them")
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--ocr", action="store_true", help="leave tesseract on PATH")
    parser.add_argument("--scans", type=int, default=0, help="count only this many PDFs a seed, as pictures")
    parser.add_argument("--work", type=Path, help="keep the copies and the text cache here")
    options = parser.parse_args()
    failed = False
    with tempfile.TemporaryDirectory() as scratch:
        options.work = options.work or Path(scratch)
        strangers = options.strangers and documents(
            settled_copy(options.strangers, options.work / "strangers")
        )
        for tree in options.trees:
            root, result = settled_copy(tree, options.work / "trees" / tree.resolve().name), Result()
            for seed in range(options.seeds):
                trial(options, root, strangers or [], seed, result)
            share = result.counts["right"] / max(1, result.counts["readable"])
            counts = ", ".join(f"{result.counts[column]} {column}" for column in COLUMNS)
            print(f"{tree}: {share:.1%} of the readable filed rightly; {counts}")
            print(f"  asked, by top folder: {dict(+result.asked_by_folder)}", *result.mistakes, sep="\n  ")
            failed |= bool(result.mistakes)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
