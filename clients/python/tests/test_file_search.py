"""The table of cases that every client's search must pass."""

import hashlib
import json
from pathlib import Path

import pytest

from tickd._core.files.finder import Finder
from tickd.v1.asset_pb2 import FileReference
from tickd.v1.scene_pb2 import SceneSource

CASES = json.loads((Path(__file__).parents[3] / "tests/file_search_cases.json").read_bytes())["cases"]


def lay_out(case, root):
    for name, text in case["files"].items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(text.encode(case.get("encodings", {}).get(name, "utf-8")))
    for name in case.get("folders", []):
        (root / name).mkdir(parents=True)
    for name, target in case.get("symlinks", {}).items():
        (root / name).symlink_to(root / target)


@pytest.mark.parametrize("case", CASES, ids=[case["title"] for case in CASES])
def test_the_search(case, tmp_path, monkeypatch):
    root = tmp_path.resolve()
    case = json.loads(json.dumps(case).replace("{root}", str(root)))
    lay_out(case, root)
    monkeypatch.chdir(root / case.get("working_directory", ""))
    for variable in ["ROS_PACKAGE_PATH", "AMENT_PREFIX_PATH"]:
        monkeypatch.delenv(variable, raising=False)
    for variable, value in case.get("environment", {}).items():
        monkeypatch.setenv(variable, value)
    if "text" in case:
        source = SceneSource(text=case["text"])
    else:
        scene = root / case["scene"]
        source = SceneSource(content=scene.read_bytes(), file_name=case.get("file_name", str(scene)))

    finder = Finder(source, [str(root / folder) for folder in case.get("package_path", [])])
    for name in case.get("earlier", []):
        assert finder.answer(FileReference(referrer=source.file_name, name=name)).path
    offered_before = set(finder.offered)
    referrer = str(root / case["referrer"]) if "referrer" in case else source.file_name
    answer = finder.answer(FileReference(referrer=referrer, name=case["name"]))

    if case["expected"] is None:
        assert (answer.path, answer.sha256, set(finder.offered)) == ("", "", offered_before)
        assert 1 <= len(answer.tried) <= 20
        assert {str(root / path) for path in case.get("tried", [])} <= set(answer.tried)
    else:
        content = (root / case["expected"]).read_bytes()
        assert (answer.path, answer.sha256) == (str(root / case["expected"]), hashlib.sha256(content).hexdigest())
        assert finder.offered[answer.sha256] == content
