"""Runs the README's `flotilla` commands. CI itself runs its two scripts."""

import re
import shlex
import urllib.request

from harness import ROOT, Operator, flotilla, free_url


def test_the_readme_commands_work(processes, tmp_path, monkeypatch):
    url, http = free_url(), free_url().removeprefix("tcp://")
    readme = (ROOT / "README.md").read_text()
    readme = readme.replace("tcp://127.0.0.1:7600", url).replace("127.0.0.1:8080", http)
    lines = "".join(re.findall(r"```sh\n(.*?)```", readme, re.S)).splitlines()
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(tmp_path)

    running = []
    for program, *words in map(shlex.split, lines):
        if program != "flotilla":
            assert program == "export" or program in (ROOT / ".ci/run").read_text()
        elif words[0] in ("serve", "boats"):
            running.append(processes.start(*words))
            boat = "boat-2" if words[0] == "serve" else "north-2"
            Operator(url).wait_for(boat, lambda boat: boat["samples"] > 0)
            assert b"<html" in urllib.request.urlopen(f"http://{http}").read()
        else:
            flotilla(*words)
    assert len(running) == 2
    for process in running:
        processes.finish(process)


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
