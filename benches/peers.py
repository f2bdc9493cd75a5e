"""The programs that we are measured against. Each is installed on first use."""

import os
import shutil
import subprocess
from pathlib import Path

from measure import Command, Failure

TARGET = Path(__file__).resolve().parent.parent / "target"
HOME = TARGET / "peers" / "bench"
ORGANIZE = "organize-tool==3.3.0"
FCLONES = "fclones=0.35.0"
FILESYSTEM = "@modelcontextprotocol/server-filesystem@2026.8.31"


def installed(program: Path, *steps: Command) -> Path:
    for step in () if program.exists() else steps:
        try:
            subprocess.run(step, check=True, stdout=subprocess.DEVNULL)
        except (OSError, subprocess.CalledProcessError) as cause:
            raise Failure(
                f"Could not install {program.name}: {cause}. Check that {step[0]} works."
            ) from cause
    return program


def debian(program: str, package: str) -> Path:
    """The version is that of the Debian release."""
    apt = ["apt-get"] if os.geteuid() == 0 else ["sudo", "apt-get"]
    found = Path(shutil.which(program) or f"/usr/bin/{program}")
    return installed(found, [*apt, "update"], [*apt, "install", "-y", "--no-install-recommends", package])


def organize() -> Path:
    home = HOME / ORGANIZE.replace("==", "-")
    pip: Command = [home / "bin/pip", "install", "--quiet", "--disable-pip-version-check", ORGANIZE]
    return installed(home / "bin/organize", ["python3", "-m", "venv", home], pip)


def fclones() -> Path:
    home = HOME / FCLONES.replace("=", "-")
    create: Command = [
        "micromamba",
        "create",
        "-q",
        "-y",
        "--prefix",
        home,
        "--channel",
        "conda-forge",
        FCLONES,
    ]
    return installed(home / "bin/fclones", create)


def filesystem_server() -> Path:
    home = HOME / FILESYSTEM.split("/")[1].replace("@", "-")
    install: Command = [
        "npm",
        "install",
        "--prefix",
        home,
        "--ignore-scripts",
        "--no-audit",
        "--no-fund",
        FILESYSTEM,
    ]
    return installed(home / "node_modules/.bin/mcp-server-filesystem", install)
