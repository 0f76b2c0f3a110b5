"""The manual's links lead somewhere, and the calls in its tables of equivalents exist."""

import re

import pytest
from pages import PAGES, ROOT, anchors, links

import tickd


def resolves(page, link):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors(target))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_relative_link_resolves(page):
    assert [link for link in links(page) if "://" not in link and not resolves(page, link)] == []


def test_the_readme_leads_to_every_page():
    readme, *manual = PAGES
    assert set(manual) - {ROOT / link for link in links(readme)} == set()


def test_the_calls_in_the_migration_tables_exist():
    owners = {"tickd": tickd, "sim": tickd.Client, "world": tickd.World, "io": tickd.Binding, "batch": tickd.Batch}
    calls = re.findall(r"`(tickd|sim|world|io|batch)\.(\w+)\(", (ROOT / "docs/migrating.md").read_text())
    assert len(calls) > 30
    assert [call for call in calls if not hasattr(owners[call[0]], call[1])] == []
