import importlib
import pickle
import traceback
from pathlib import Path

import pytest

import tickd

# As docs/compatibility.md lists them, with the generated tickd.v1.
PUBLIC_MODULES = ["aio", "commands", "gym", "markers", "pytest_plugin", "ray", "until"]


def test_every_other_module_has_an_underscore():
    root = Path(tickd.__file__).parent
    modules = [path.relative_to(root).with_suffix("").as_posix() for path in root.rglob("*.py")]
    names = {module.removesuffix("/__init__") for module in modules if not module.startswith(("_", "v1/"))}
    assert sorted(name for name in names if "/_" not in name) == PUBLIC_MODULES


@pytest.mark.parametrize("name", ["tickd", *(f"tickd.{name}" for name in PUBLIC_MODULES if name != "ray")])
def test_a_public_module_defines_nothing_that_it_does_not_list(name):
    module = importlib.import_module(name)
    own = {key for key, value in vars(module).items() if getattr(value, "__module__", None) == name}
    assert {key for key in own if not key.startswith(("_", "pytest_"))} <= set(module.__all__) <= set(vars(module))


def test_an_error_goes_by_its_public_name(world):
    with pytest.raises(tickd.NotFoundError) as caught:
        world.remove("ghost")
    assert traceback.format_exception_only(caught.value)[0].startswith("tickd.NotFoundError: ")
    assert type(pickle.loads(pickle.dumps(caught.value))) is tickd.NotFoundError
