"""What cargo says about the workspace."""

import json
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def cargo(*arguments):
    return subprocess.check_output(["cargo", *arguments], cwd=ROOT, text=True)


def crates():
    """Our own, by name."""
    metadata = json.loads(cargo("metadata", "--format-version=1", "--no-deps"))
    return {package["name"]: package for package in metadata["packages"]}


def linked_into(crate):
    """Every crate that it links on any platform. `cargo metadata` would add the features of other members."""
    tree = cargo("tree", "--locked", f"--package={crate}", "--edges=normal", "--target=all", "--prefix=none")
    return {line.split()[0] for line in tree.splitlines()} - {crate}
