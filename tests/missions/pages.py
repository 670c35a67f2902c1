"""Follows a page of the manual as its reader would."""

import os
import re
import shlex
import subprocess
import urllib.request
from pathlib import Path

from harness import ROOT, Operator, flotilla, free_url


def without_numbers(line):
    return re.sub(r"-?\d[\d.]*(e-?\d+)?", "0", " ".join(line.split()))


class Reader:
    """Works in the current folder, which stands for the checkout and for the reader's home."""

    def __init__(self, processes):
        self.processes = processes
        self.home = Path.cwd()
        self.url = free_url()
        self.http = free_url().removeprefix("tcp://")
        self.operator = Operator(self.url)
        self.running = []
        self.printed = ""
        (self.home / "examples").symlink_to(ROOT / "examples")

    def follow(self, page):
        """Yields the words of each command, once it has been run.

        A `toml` block is saved in the file that its first line names. A `text` block must be among
        what the commands before it printed, apart from its numbers.
        """
        text = (ROOT / page).read_text()
        text = text.replace("tcp://127.0.0.1:7600", self.url).replace("127.0.0.1:8080", self.http)
        for language, block in re.findall(r"```(\w*)\n(.*?)```", text, re.S):
            if language == "toml":
                adds, file = re.match(r"# (Add to )?(\S+)\n", block).groups()
                with open(file, "a" if adds else "w") as mission:
                    mission.write(block)
            elif language == "text":
                printed = set(map(without_numbers, self.printed.splitlines()))
                assert set(map(without_numbers, block.splitlines())) <= printed, self.printed
            else:
                assert language == "sh"
                self.printed = ""
                for line in block.splitlines():
                    words = shlex.split(line.replace("~/", f"{self.home}/"))
                    self.run(*words)
                    yield words
        assert not self.running

    def run(self, program, *words):
        if program == "cd":
            os.chdir(*words)
        elif program in ("cp", "mkdir"):
            subprocess.run([program, *words], check=True)
        elif program != "flotilla":
            assert program == "export" or program in (ROOT / ".ci/run").read_text()
        elif words[0] in ("serve", "boats"):
            self.running.append(self.processes.start(*words))
            boat = "boat-2" if words[0] == "serve" else "north-2"
            self.operator.wait_for(boat, lambda boat: boat["samples"] > 0)
            assert b"<html" in urllib.request.urlopen(f"http://{self.http}").read()
        else:
            self.printed += flotilla(*words).stdout
            while words[-1] == "finish" and self.running:
                self.processes.finish(self.running.pop())
