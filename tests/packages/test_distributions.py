"""What the Python packages hold. Nothing is compiled here: tests/install/check builds the programs' wheels."""

import email
import re
import subprocess
import sys
import zipfile

import pytest
from workspace import ROOT, crates

FOLDERS = {"tickd": "clients/python", "tickd-server": "server", "tickd-viewer": "viewer"}
LICENCE = (ROOT / "LICENSE").read_bytes()


def build(kind, source, into):
    command = [sys.executable, "-m", "build", f"--{kind}", "--no-isolation", "--outdir", into, source]
    subprocess.run(command, check=True)
    (built,) = into.iterdir()
    return built


def files_in(folder):
    paths = (path for path in folder.rglob("*") if path.is_file() and "__pycache__" not in path.parts)
    return {path.relative_to(folder).as_posix() for path in paths}


@pytest.fixture(scope="module")
def version():
    return crates()["tickd"]["version"]


@pytest.fixture(scope="module")
def sdists(tmp_path_factory):
    """The folder that each unpacks to. A program's is only the quick way to its metadata: it does not compile."""
    unpacked = {}
    for name, folder in FOLDERS.items():
        into = tmp_path_factory.mktemp(name)
        archive = build("sdist", ROOT / folder, into)
        subprocess.run(["tar", "-xf", archive], cwd=into, check=True)
        unpacked[name] = into / archive.name.removesuffix(".tar.gz")
    return unpacked


@pytest.mark.parametrize("name", FOLDERS)
def test_a_package_has_the_licence_and_the_metadata_of_this_version(sdists, name, version):
    metadata = email.message_from_bytes((sdists[name] / "PKG-INFO").read_bytes())
    assert (metadata["Name"], metadata["Version"]) == (name, version)
    assert (metadata["License-Expression"], metadata["Requires-Python"]) == ("MIT", ">=3.10")
    assert metadata["Summary"]
    assert metadata.get_payload().strip()
    assert (sdists[name] / metadata["License-File"]).read_bytes() == LICENCE


def test_the_clients_wheel_is_pure_typed_and_whole(sdists, version, tmp_path):
    built = build("wheel", sdists["tickd"], tmp_path)
    assert built.name == f"tickd-{version}-py3-none-any.whl"
    with zipfile.ZipFile(built) as wheel:
        assert wheel.read(f"tickd-{version}.dist-info/licenses/LICENSE") == LICENCE
        shipped = {name for name in wheel.namelist() if ".dist-info/" not in name}
    assert "tickd/py.typed" in shipped
    assert shipped == files_in(ROOT / "clients/python/src")


def test_every_crate_and_the_image_have_the_one_version(version):
    assert {crate["version"] for crate in crates().values()} == {version}
    assert re.findall(r"image: .*/tickd:(.*)", (ROOT / "docker/kubernetes.yaml").read_text()) == [version]
