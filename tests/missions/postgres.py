"""A PostgreSQL server of the tests' own, in a temporary folder, on loopback."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

PASSWORD = "hunter2-secret"


class Postgres:
    def __init__(self, port, addresses="127.0.0.1", prefix=()):
        self.port, self.addresses, self.prefix = port, addresses, prefix
        self.programs = max(Path("/usr/lib/postgresql").glob("*/bin/initdb")).parent
        self.folder = Path(tempfile.mkdtemp())
        (self.folder / "password").write_text(PASSWORD)
        if os.geteuid() == 0:  # It refuses to run as root.
            shutil.chown(self.folder, "postgres")
        self.run(
            "initdb", "--no-sync", "-U", "fleet", "-A", "scram-sha-256", "--pwfile", "password"
        )
        with open(self.folder / "data/pg_hba.conf", "a") as rules:
            rules.write("host all all samenet scram-sha-256\n")
        self.control("start")

    def run(self, program, *flags):
        user = ["runuser", "-u", "postgres", "--"] if os.geteuid() == 0 else []
        command = [*self.prefix, *user, self.programs / program, "-D", "data", *flags]
        subprocess.run(command, cwd=self.folder, check=True, stdout=subprocess.DEVNULL)

    def control(self, verb):
        options = f"-p {self.port} -h {self.addresses} -k {self.folder}"
        self.run("pg_ctl", "-w", "-m", "fast", "-l", "log", "-o", options, verb)

    def url(self, host="127.0.0.1", password=PASSWORD):
        return f"postgresql://fleet:{password}@{host}:{self.port}/postgres"

    def close(self):
        self.control("stop")
        shutil.rmtree(self.folder)
