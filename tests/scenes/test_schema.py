"""scenes/scene.schema.json says what the reader does."""

import json
from pathlib import Path

import jsonschema
import pytest
import yaml

import tickd

SCENES = Path(__file__).parents[2] / "scenes"
EVERY_MAP = Path(__file__).with_name("every_map.yaml")
SCHEMA = json.loads((SCENES / "scene.schema.json").read_text())
VALIDATOR = jsonschema.Draft202012Validator(SCHEMA)


def maps_in(value, schema):
    """Each map with fixed keys in a value, and the part of the schema that describes it."""
    if "$ref" in schema:
        yield from maps_in(value, SCHEMA["$defs"][schema["$ref"].split("/")[-1]])
    for option in schema.get("anyOf", []):
        yield from maps_in(value, option)
    if isinstance(value, list) and "items" in schema:
        for item in value:
            yield from maps_in(item, schema["items"])
    if isinstance(value, dict) and schema.get("type") == "object":
        if "properties" in schema:
            yield value, schema
        for key, item in list(value.items()):
            yield from maps_in(item, schema.get("properties", {}).get(key) or schema["additionalProperties"])


def definitions(schema):
    """Every part of the schema that describes a map with fixed keys."""
    if isinstance(schema, dict) and "properties" in schema:
        yield schema
    for part in schema.values() if isinstance(schema, dict) else schema if isinstance(schema, list) else []:
        yield from definitions(part)


def refusal(sim, scene):
    with pytest.raises(tickd.InvalidArgumentError) as refused:
        sim.create_world(scene)
    return str(refused.value)


def test_the_schema_is_valid_and_describes_every_key():
    VALIDATOR.check_schema(SCHEMA)
    assert [
        key for it in definitions(SCHEMA) for key, part in it["properties"].items() if "description" not in part
    ] == []


@pytest.mark.parametrize("path", [*sorted(SCENES.glob("*.yaml")), EVERY_MAP], ids=lambda path: path.stem)
def test_a_scene_validates_and_loads_with_no_warning(sim, path):
    VALIDATOR.validate(yaml.safe_load(path.read_text()))
    assert list(sim.create_world(path).describe().warnings) == []


def test_the_reader_takes_the_keys_that_the_schema_lists(sim):
    scene = yaml.safe_load(EVERY_MAP.read_text())
    maps = list(maps_in(scene, SCHEMA))
    assert {id(schema) for _, schema in maps} == set(map(id, definitions(SCHEMA))), "every_map.yaml lacks a map"
    for value, schema in maps:
        value["qqqqqqqqqqqq"] = 1
        assert not VALIDATOR.is_valid(scene)
        keys = refusal(sim, scene).split("unknown key; ")[1].removeprefix("use ").split(", ")
        assert set(keys) - {"write `{}`"} == set(schema["properties"])
        del value["qqqqqqqqqqqq"]


def test_the_reader_requires_the_keys_that_the_schema_requires(sim):
    scene = yaml.safe_load(EVERY_MAP.read_text())
    for value, schema in list(maps_in(scene, SCHEMA)):
        for key in schema.get("required", []):
            taken = value.pop(key)
            assert f"{key}: is required" in refusal(sim, scene)
            value[key] = taken


def test_the_reader_takes_the_words_that_the_schema_lists(sim):
    scene = yaml.safe_load(EVERY_MAP.read_text())
    for value, schema in list(maps_in(scene, SCHEMA)):
        for key in [key for key, part in schema["properties"].items() if "enum" in part]:
            before, value[key] = value.get(key), "?"
            assert refusal(sim, scene).endswith("must be one of " + ", ".join(schema["properties"][key]["enum"]))
            value[key] = before


def test_the_manual_names_every_key():
    manual = "".join((SCENES.parent / "docs" / page).read_text() for page in ["scenes.md", "time.md"])
    code = " ".join(manual.split("`")[1::2]).translate(str.maketrans(dict.fromkeys("{}[]:,", " "))).split()
    assert {key for it in definitions(SCHEMA) for key in it["properties"]} - set(code) == set()
