"""Fixtures for the checks on real files: robots/, oracles/ and fx2d/."""

import os
from pathlib import Path

import pytest

import tickd


@pytest.fixture(scope="module")
def sim(tmp_path_factory):
    """A private daemon in an empty working folder, so that a file can reach it only as an upload."""
    with pytest.MonkeyPatch.context() as patch:
        if os.sep in (program := os.environ.get("TICKD_BIN", "")):
            patch.setenv("TICKD_BIN", str(Path(program).resolve()))
        patch.chdir(tmp_path_factory.mktemp("daemon"))
        client = tickd.launch(paused=True)
    with client:
        yield client


@pytest.fixture(scope="session")
def models():
    """The folder of other people's robots and scenes."""
    if not (folder := os.environ.get("TICKD_MODELS")):
        pytest.skip("TICKD_MODELS does not name the folder of real model files")
    if not Path(folder).is_dir():
        pytest.fail(f"TICKD_MODELS = {folder!r}: is not a folder")
    return Path(folder).resolve()
