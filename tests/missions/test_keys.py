import os
import shutil
import subprocess

import pytest
from harness import Operator, events, flotilla, free_url


@pytest.fixture
def keys(tmp_path):
    folder = tmp_path / "keys"
    flotilla("keygen", "--out", folder, "--boat", "north", "--boat", "south", "--boat", "gone")
    flotilla("keygen", "--out", folder, "--operator", "desk", "--revoke", "gone")
    return folder


def check_refusals(url, keys, folder, prefix=()):
    def refusal(*arguments):
        return flotilla(*arguments, "--connect", url, status=2, prefix=prefix).stderr

    assert "not on the allow-list" in refusal(
        "boats", "--key", keys / "gone.key", "--state", folder / "x"
    )
    posing = ["--key", keys / "south.key", "--name", "north", "--state", folder / "y"]
    assert "speaks only for boats named 'south'" in refusal("boats", *posing)
    assert "cannot give operator commands" in refusal("ctl", "finish", "--key", keys / "north.key")
    assert "cannot run boats" in refusal(
        "boats", "--key", keys / "desk.key", "--state", folder / "z"
    )


def test_only_loopback_is_served_without_keys(tmp_path):
    for url in ("tcp://*:7600", "tcp://0.0.0.0:7600"):
        assert (
            "needs CURVE keys"
            in flotilla("serve", "--listen", url, "--out", tmp_path, status=2).stderr
        )


def test_keys_have_roles_and_can_be_revoked(processes, keys, tmp_path):
    url = free_url()
    assert (keys / "north.key").stat().st_mode & 0o077 == 0
    processes.start(
        "serve", "--listen", url, "--keys", keys, "--time-scale", 20, "--out", tmp_path / "out"
    )
    north = ["--key", keys / "north.key", "--name", "north", "--state", tmp_path / "north"]
    processes.start("boats", "--connect", url, *north)
    ctl = Operator(url, "--key", keys / "desk.key")
    ctl.wait_for("north-1", lambda boat: boat["samples"] > 0)
    check_refusals(url, keys, tmp_path)
    assert Operator(url)("status", "--timeout-s", 1, status=None).returncode != 0
    flotilla("keygen", "--out", keys, "--revoke", "north")
    ctl.wait_for("north-1", lambda boat: boat["state"] == "lost")


@pytest.fixture
def machines():
    """Three network namespaces: the shore, with a link of its own to each of two boats."""
    names = {role: f"flotilla-{os.getpid()}-{role}" for role in ("shore", "north", "south")}
    if not shutil.which("nft") or subprocess.run(["ip", "netns", "add", names["shore"]]).returncode:
        pytest.skip("network namespaces need root, iproute2 and nftables")

    def ip(role, words):
        subprocess.run(["ip", "-n", names[role], *words.split()], check=True)

    try:
        if subprocess.run(["ip", "-n", names["shore"], "link", "set", "lo", "up"]).returncode:
            pytest.skip("network namespaces cannot be entered here, as in a plain chroot")
        for subnet, role in enumerate(("north", "south"), 1):
            subprocess.run(["ip", "netns", "add", names[role]], check=True)
            ip("shore", f"link add {role} type veth peer name shore netns {names[role]}")
            for side, device, host in (("shore", role, 1), (role, "shore", 2)):
                ip(side, f"address add 10.77.{subnet}.{host}/24 dev {device}")
                ip(side, f"link set {device} up")
        yield {role: ["ip", "netns", "exec", name] for role, name in names.items()}
    finally:
        for name in names.values():
            subprocess.run(["ip", "netns", "delete", name])


def test_a_mission_crosses_machines_through_loss_and_a_partition(
    machines, processes, keys, tmp_path, check_stored_once
):
    def filter_shore(rule):
        chains = (
            f"chain {hook} {{ type filter hook {hook} priority 0; {rule.format(side)}; }};"
            for hook, side in (("input", "iifname"), ("output", "oifname"))
        )
        rules = f"flush ruleset\ntable inet faults {{ {' '.join(chains)} }}\n"
        subprocess.run([*machines["shore"], "nft", "-f", "-"], input=rules, text=True, check=True)

    out = tmp_path / "out"
    flags = ["--listen", "tcp://*:7600", "--keys", keys, "--time-scale", 40, "--range-m", 1500]
    running = [processes.start("serve", *flags, "--out", out, prefix=machines["shore"])]
    for subnet, role in enumerate(("north", "south"), 1):
        flags = ["--connect", f"tcp://10.77.{subnet}.1:7600", "--key", keys / f"{role}.key"]
        flags += ["--name", role, "--count", 2, "--state", tmp_path / role]
        running.append(processes.start("boats", *flags, prefix=machines[role]))
    ctl = Operator("tcp://127.0.0.1:7600", "--key", keys / "desk.key", prefix=machines["shore"])
    ctl.wait_for("north-1", lambda boat: boat["samples"] > 0)
    ctl.wait_for("south-1", lambda boat: boat["samples"] > 0)

    lossy = '{0} != "lo" numgen random mod 100 < 20 drop'
    filter_shore('{0} "north" drop; ' + lossy)
    ctl.wait_for("north-1", lambda boat: boat["state"] == "lost")
    filter_shore(lossy)
    for name in ("north-1", "north-2", "south-1", "south-2"):
        ctl.wait_for(name, lambda boat: boat["state"] == "home" and not boat["trouble"])
    filter_shore('{0} "lo" accept')
    check_refusals("tcp://10.77.2.1:7600", keys, tmp_path, prefix=machines["south"])
    ctl("finish")
    for process in running:
        processes.finish(process)
    assert "north-1" in events(out, "rejoined")
    check_stored_once(out, [tmp_path / "north", tmp_path / "south"])
