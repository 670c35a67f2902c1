"""The scripts in examples/slurm, on one node of Debian's Slurm."""

import json
import os
import socket
import subprocess

import pytest
from harness import BIN, QUICK, ROOT, Operator, events, eventually, flotilla, summary

SCRIPTS = ROOT / "examples/slurm"


@pytest.fixture(scope="module")
def slurm(tmp_path_factory):
    folder, node = tmp_path_factory.mktemp("slurm"), socket.gethostname().split(".")[0]
    (folder / "key").write_bytes(os.urandom(128))
    (folder / "key").chmod(0o600)
    (folder / "slurm.conf").write_text(
        f"""ClusterName=test
        SlurmctldHost={node}(10.78.0.1)
        AuthInfo=socket={folder}/munge
        SlurmUser=root
        StateSaveLocation={folder}
        SlurmdSpoolDir={folder}
        SlurmctldPidFile={folder}/controller.pid
        SlurmdPidFile={folder}/node.pid
        ProctrackType=proctrack/pgid
        SelectType=select/cons_tres
        SelectTypeParameters=CR_CPU
        SlurmdParameters=config_overrides
        MpiDefault=none
        NodeName={node} NodeAddr=10.78.0.1 CPUs=4
        PartitionName=all Nodes=ALL Default=YES
        """.replace(
            "        ", ""
        )
    )
    environment = dict(
        os.environ,
        SLURM_CONF=folder / "slurm.conf",
        FLOTILLA=BIN / "flotilla",
        FLOTILLA_HOST="10.78.0.1",
    )
    files = [f"--{kind}-file={folder}/{kind}" for kind in ("key", "pid", "seed")]
    commands = [
        ["munged", "-F", "-f", f"--socket={folder}/munge", *files],
        ["slurmctld", "-D"],
        ["slurmd", "-D"],
    ]
    with open(folder / "log", "w") as log:
        daemons = [subprocess.Popen(each, env=environment, stderr=log) for each in commands]

    def run(*command, cwd=folder, check=True):
        words = [str(word) for word in command]
        return subprocess.run(
            words,
            env=environment,
            cwd=cwd,
            stdout=subprocess.PIPE,
            text=True,
            check=check,
            timeout=900,
        ).stdout

    eventually(lambda: "idle" in run("sinfo", check=False))
    yield run
    for daemon in daemons:
        daemon.terminate()
        daemon.wait()


def test_a_thousand_boats_run_on_a_jobs_tasks(slurm, tmp_path):
    shore = [[0, 0], [0.25, 0], [0.25, 0.25], [0, 0.25], [0, 0]]  # Some 100 m of it for each boat.
    (tmp_path / "lake.geojson").write_text(json.dumps({"type": "Polygon", "coordinates": [shore]}))
    flags = [*QUICK, "--map", "lake.geojson", "--range-m", 300, "--time-scale", 3]
    flags += ["--set", "map.cell_m=200", "--set", "stop_spacing_m=80"]
    slurm(
        "sbatch", "--wait", "--ntasks=4", SCRIPTS / "fleet.sbatch", "out", 250, *flags, cwd=tmp_path
    )
    facts = summary(tmp_path / "out")
    print(f"\n{facts['samples']} samples, closest approach {facts['closest_approach_m']:.1f} m")
    assert facts["boats"] == 1000 and facts["stage"] == "finished"
    assert len(set(events(tmp_path / "out", "home"))) == 1000
    assert (tmp_path / "out/report.html").exists()


def test_a_cancelled_job_leaves_its_mission_behind(slurm, tmp_path):
    flags = [*QUICK, "--time-scale", 10, "--range-m", 50_000]
    job = slurm("sbatch", "--parsable", SCRIPTS / "fleet.sbatch", "out", 2, *flags, cwd=tmp_path)
    port = 20000 + int(job) % 10000
    ctl = Operator(f"tcp://10.78.0.1:{port}", "--key", tmp_path / "out/keys/operator.key")
    eventually(lambda: ctl.status()["samples"] > 2)
    slurm("scancel", int(job))
    eventually(lambda: not slurm("squeue", "--noheader"))
    flotilla("export", tmp_path / "out")
    assert summary(tmp_path / "out")["samples"] >= 2


def sweep(slurm, folder, *words):
    slurm(SCRIPTS / "sweep", 3, folder, *words)
    eventually(lambda: not slurm("squeue", "--noheader"), 600)


def test_a_chaos_sweep_gives_the_verdicts_of_one_run(slurm, tmp_path):
    words = [
        "chaos",
        *QUICK,
        "--range-m",
        1000,
        "--seeds",
        "1..30",
        "--set",
        "expect.home_share_at_least=1",
    ]
    sweep(slurm, tmp_path, *words)
    merged = json.loads((tmp_path / "chaos.json").read_text())
    whole = json.loads(flotilla(*words, "--json", status=1).stdout)

    def verdicts(report):
        return [(each["seed"], each["what"]) for each in report["failures"]], report["faults"]

    assert verdicts(merged) == verdicts(whole) and merged["seeds"] == 30


def test_a_comparison_is_merged_into_one_report(slurm, tmp_path):
    sweep(slurm, tmp_path, "compare", "--planners", "random,lawnmower", "--seeds", "1..3")
    assert "lawnmower" in (tmp_path / "report.txt").read_text()
    assert len((tmp_path / "results.csv").read_text().splitlines()) == 1 + 2 * 3
