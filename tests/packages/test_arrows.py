"""Dependencies run one way, as docs/architecture.md says. server/engine/clippy.toml keeps the engine from I/O."""

import pytest
from workspace import crates, linked_into

ARROWS = {
    "tickd": {"tickd-engine", "tickd-scene", "tickd-client", "tickd-proto"},
    "tickd-engine": {"tickd-proto"},
    "tickd-scene": {"tickd-proto"},
    "tickd-client": {"tickd-proto"},
    "tickd-proto": set(),
    "tickd-viewer": {"tickd-client"},
    "tickd-tests": {"tickd-client"},
    "tickd-bench": {"tickd-client", "tickd-engine"},
}
PHYSICS = {"rapier3d"}
SCENE_PARSERS = {"tickd-scene", "gltf", "roxmltree", "serde-saphyr"}
NETWORK = {"tokio", "tonic"}
NEVER_LINKS = {
    "tickd-engine": NETWORK | SCENE_PARSERS,
    "tickd-scene": NETWORK | PHYSICS,
    "tickd-client": PHYSICS | SCENE_PARSERS,
    "tickd-viewer": PHYSICS | SCENE_PARSERS,
}


def test_our_crates_depend_on_each_other_only_along_the_arrows():
    ours = crates()
    arrows = {
        name: {it["name"] for it in crate["dependencies"] if it["name"] in ours and it["kind"] != "dev"}
        for name, crate in ours.items()
    }
    assert arrows == ARROWS


def test_only_the_engine_and_the_bare_contender_of_the_benchmark_name_rapier():
    naming = {name for name, crate in crates().items() for it in crate["dependencies"] if "rapier" in it["name"]}
    assert naming == {"tickd-engine", "tickd-bench"}


@pytest.mark.parametrize("crate", NEVER_LINKS)
def test_nothing_forbidden_comes_in_through_another_crate(crate):
    assert linked_into(crate) & NEVER_LINKS[crate] == set()


def test_the_forbidden_names_are_those_that_the_server_links():
    assert (PHYSICS | SCENE_PARSERS | NETWORK) - linked_into("tickd") == set()
