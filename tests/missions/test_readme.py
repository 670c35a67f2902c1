"""Holds the README and the manual to the programs. CI itself runs their two scripts."""

import re

from harness import ROOT, rows, summary
from pages import Reader


def test_the_readme_commands_work(processes, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    commands = [words[:2] for words in Reader(processes).follow("README.md")]
    assert ["flotilla", "serve"] in commands and ["flotilla", "boats"] in commands


def test_the_tutorial_works_from_start_to_end(processes, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    reader = Reader(processes)
    for words in reader.follow("docs/tutorial.md"):
        if "partition" in words:
            reader.operator.wait_for("boat-2", lambda boat: boat["state"] == "lost")
        if "heal" in words:
            reader.operator.wait_for("boat-2", lambda boat: boat["state"] != "lost")

    out = tmp_path / "my-lake/out"
    for file in re.findall(r"out/(\S+/\S+\.\w+)", (ROOT / "docs/tutorial.md").read_text()):
        assert (out / file).exists()
    assert summary(out / "live")["samples"] > 0
    assert "oxygen:stuck" in {row["flags"] for row in rows(out / "bad-day/samples.csv")}
    assert summary(out / "rehearsal")["parameters"]["oxygen"]["r2"] > 0.9


def test_the_messages_to_troubleshoot_are_the_programs_own():
    files = (
        file
        for top in ("actors", "app", "core", "drivers", "messages")
        for file in ROOT.glob(f"{top}/**/*.?pp")
    )
    source = re.sub(r'"\n\s*"', "", "".join(file.read_text() for file in files))
    messages = re.findall(r'^\| "(.*?)" \|', (ROOT / "docs/troubleshooting.md").read_text(), re.M)
    assert messages
    parts = [part.strip() for message in messages for part in message.split("…")]
    assert [part for part in parts if part not in source] == []


def anchors(page):
    """The names that GitHub gives to a page's headings."""
    prose = re.sub(r"```.*?```", "", page.read_text(), flags=re.S)
    headings = re.findall(r"^#+ (.*)", prose, re.M)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_links_between_pages_lead_somewhere():
    for page in [ROOT / "README.md", ROOT / "CHANGELOG.md", *ROOT.glob("docs/*.md")]:
        for file, anchor in re.findall(r"\]\((?!http)([^)#\s]*)#?([^)\s]*)\)", page.read_text()):
            target = page.parent / file if file else page
            assert target.exists(), f"{page.name} links to {file}"
            assert not anchor or anchor in anchors(target), f"{page.name} links to {file}#{anchor}"
