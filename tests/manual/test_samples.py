"""Runs the code blocks of the README and the manual, by the rules in docs/testing.md."""

import re

import pytest
from pages import PAGES, ROOT, blocks, joined

SKIPPED_COMMANDS = {
    r"^(sudo )?(pip|cargo|apt-get|python3 -m|go (mod|get)|git|maturin|\.venv/bin/buf)\b": "installs or builds",
    r"\b(docker|kubectl)\b": "needs Docker or Kubernetes",
    r"\btests/|/fuzz/|\bcargo (test|fuzz)|--benchmark": "runs tests, a fuzzer or a benchmark",
    r"^xacro ": "needs ROS's xacro",
}
GO_TESTS = ROOT / "client-examples/go/manual"


def why_skipped(block):
    if block.language == "sh":
        found = (why for command, why in SKIPPED_COMMANDS.items() if re.search(command, block.code, re.MULTILINE))
        return next(found, None)
    if block.language == "python" and block.page.name == "ray.md":
        return "needs a cluster, so clients/python/tests/with_ray runs it"
    return {"promql": "needs Prometheus", "protobuf": "describes a stored format"}.get(block.language)


BLOCKS = [block for page in PAGES for block in blocks(page)]


def samples(language, page=None):
    chosen = (block for block in BLOCKS if block.language == language and page in (None, block.page))
    return [block for block in chosen if not block.file and not why_skipped(block)]


def pages_with(language):
    return [pytest.param(page, id=page.name) for page in PAGES if samples(language, page)]


@pytest.mark.parametrize("block", [block for block in BLOCKS if why_skipped(block)], ids=str)
def test_what_cannot_run_here_is_reported(block):
    pytest.skip(f"{block} {why_skipped(block)}")


def test_no_block_is_overlooked():
    known = {"python", "sh", "yaml", "go", "text"}
    assert [str(block) for block in BLOCKS if block.language not in known and not why_skipped(block)] == []
    files = [block for block in BLOCKS if block.file]
    assert [str(block) for block in files if block.file not in joined(samples("sh", block.page))] == []


@pytest.mark.parametrize("page", pages_with("python"))
def test_python(terminal, page):
    terminal.save("page.py", joined(samples("python", page)))
    terminal.run("python -W error page.py")


@pytest.mark.parametrize("page", pages_with("sh"))
def test_shell(terminal, page):
    for block in blocks(page):
        if block.file:
            terminal.save(block.file, block.code)
    terminal.run(re.sub(r"^(.*?) +# (fails|streams)\b.*", r"\2 \1", joined(samples("sh", page)), flags=re.MULTILINE))


@pytest.mark.parametrize("block", samples("yaml"), ids=str)
def test_scene(terminal, block):
    terminal.save("scene.yaml", block.code)
    terminal.run("tickd check scene.yaml --strict")


def go_lines(code):
    """Without their comments or layout."""
    lines = (" ".join(re.sub(r"(^|\s)//.*", "", line).split()) for line in code.splitlines())
    return [line for line in lines if line]


def is_quoted(sample, function):
    """Whether the function has the sample's lines in order. It may check errors and results between them."""
    remaining = iter(go_lines(function))
    return all(line in remaining for line in go_lines(sample))


@pytest.mark.parametrize("block", samples("go"), ids=str)
def test_go_is_quoted_from_a_test(block):
    functions = [function for file in GO_TESTS.glob("*_test.go") for function in file.read_text().split("\nfunc Test")]
    assert any(is_quoted(block.code, function) for function in functions), f"no test in {GO_TESTS} has these lines"
