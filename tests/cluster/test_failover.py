"""Two coordinators on machines of their own, 200 boats, and one failover after another."""

import os
import signal
import subprocess
import threading
import time
from contextlib import closing

import pytest
import zmq
from harness import QUICK, Operator, events, eventually, flotilla, serve
from postgres import Postgres

HUB = "10.78.0.1"
URLS = ["tcp://10.78.0.2:7600", "tcp://10.78.0.3:7600"]
FAILOVERS = int(os.environ.get("FLOTILLA_FAILOVERS", 50))
TROUBLES = ["SIGKILL", "SIGSTOP", "cut from the store", "PostgreSQL restart"]


@pytest.fixture
def machines():
    names = [f"flotilla-{time.time_ns()}-{index}" for index in range(2)]
    for index, name in enumerate(names):
        for words in (
            f"netns add {name}",
            f"link add port{index} master hub up type veth peer name shore netns {name}",
            f"-n {name} address add 10.78.0.{index + 2}/24 dev shore",
            f"-n {name} link set shore up",
        ):
            subprocess.run(["ip", *words.split()], check=True)
    yield [["ip", "netns", "exec", name] for name in names]
    for name in names:
        subprocess.run(["ip", "netns", "delete", name])


class Probe(threading.Thread):
    """Asks both coordinators something ten times a second. Only one that leads answers."""

    def __init__(self, pb, key_file):
        super().__init__(daemon=True)
        self.pb, self.answers, self.running = pb, [], True
        self.key = dict(line.split() for line in key_file.read_text().splitlines()[1:])

    def run(self):
        sockets = [zmq.Context.instance().socket(zmq.DEALER) for _ in URLS]
        for socket, url in zip(sockets, URLS):
            socket.linger, socket.immediate = 0, 1
            socket.curve_publickey = self.key["public"].encode()
            socket.curve_secretkey = self.key["secret"].encode()
            socket.curve_serverkey = self.key["server"].encode()
            socket.connect(url)
        while self.running:
            command = {"id": time.monotonic_ns(), "verb": "END_HOLD"}
            question = self.pb.Envelope(version=2, command=command, **{"from": "probe"})
            for index, socket in enumerate(sockets):
                if socket.poll(0, zmq.POLLOUT):
                    socket.send(question.SerializeToString())
                while socket.poll(0):
                    asked_s = self.pb.Envelope.FromString(socket.recv()).reply.id / 1e9
                    self.answers.append((index, asked_s, time.monotonic()))
            time.sleep(0.1)

    def next_answer(self, after_s, among=(0, 1)):
        """Who first answered a question asked after then, and when."""
        fresh = eventually(lambda: [a for a in self.answers if a[1] > after_s and a[0] in among])
        return fresh[0][0], fresh[0][2]


def test_failovers_lose_nothing(machines, processes, tmp_path, pb, check_stored_once):
    keys = tmp_path / "keys"
    flotilla("keygen", "--out", keys, "--operator", "desk", "--boat", "a", "--boat", "b")
    probe = Probe(pb, keys / "desk.key")
    probe.start()

    def start(index):
        flags = [*QUICK, "--range-m", 1e5, "--set", "stop_spacing_m=20", "--keys", keys]
        flags += ["--store", postgres.url(HUB)]
        return serve(
            processes, URLS[index], tmp_path / f"out-{index}", *flags, prefix=machines[index]
        )

    def filter_store(index, rule):
        chain = f"chain out {{ type filter hook output priority 0; tcp dport 5432 {rule}; }};"
        rules = f"flush ruleset\ntable inet faults {{ {chain} }}\n"
        subprocess.run([*machines[index], "nft", "-f", "-"], input=rules, text=True, check=True)

    with closing(Postgres(5432, HUB)) as postgres:
        coordinators = [start(0), start(1)]
        for name in "ab":
            flags = ["--key", keys / f"{name}.key", "--name", name, "--count", 100]
            processes.start(
                "boats", "--connect", ",".join(URLS), *flags, "--state", tmp_path / name
            )
        ctl = Operator(",".join(URLS), "--key", keys / "desk.key")
        eventually(lambda: len(ctl.boats()) == 200)

        gaps_s = {trouble: [] for trouble in TROUBLES}
        for round_ in range(FAILOVERS):
            time.sleep(3)
            trouble = TROUBLES[round_ % len(TROUBLES)]
            old, _ = probe.next_answer(time.monotonic())
            began_s = time.monotonic()
            if trouble == "PostgreSQL restart":
                postgres.control("restart")
                new, led_s = probe.next_answer(time.monotonic() + 2)
            else:
                if trouble == "cut from the store":
                    filter_store(old, "drop")
                else:
                    coordinators[old].send_signal(getattr(signal, trouble))
                new, led_s = probe.next_answer(began_s, [1 - old])
                time.sleep(2)
                coordinators[old].send_signal(signal.SIGCONT)
                filter_store(old, "accept")
            gaps_s[trouble].append(led_s - began_s)
            if new != old:
                coordinators[old].wait(60)
                late = [a for a in probe.answers if a[0] == old and a[1] > led_s]
                assert not late, f"two coordinators led at once after {trouble}"
                coordinators[old] = start(old)
                processes.says(coordinators[old], "Standing by")

        leader, _ = probe.next_answer(time.monotonic())
        probe.running = False  # Its question would end the hold.
        probe.join()
        time.sleep(1)
        ctl("hold")
        time.sleep(8)
        coordinators[1 - leader].terminate()
        coordinators[leader].terminate()
        processes.finish(coordinators[leader])
    out = tmp_path / f"out-{leader}"
    count = check_stored_once(out, [tmp_path / "a", tmp_path / "b"])
    print(f"\n{count} samples; boats lost: {len(events(out, 'lost'))}; the longest with no leader:")
    print({trouble: round(max(gaps), 1) for trouble, gaps in gaps_s.items()})
    assert not events(out, "lost")
    assert max(gaps_s["SIGKILL"]) + 2 < 10  # A boat hears of it with its next heartbeat.
