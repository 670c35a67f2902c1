"""A simulated boat on Flotilla's boat protocol, which docs/boat-protocol.md describes.

    flotilla chaos --live --boat-program 'python3 examples/own-boat/boat.py'

It follows routes, and goes home the way that it came. It keeps no lookout for other boats.
"""

import importlib
import math
import os
import secrets
import struct
import subprocess
import sys
import time
import zlib
from pathlib import Path
from typing import Any

import zmq

NAME = os.environ["FLOTILLA_BOAT"]
STATE = Path(os.environ["FLOTILLA_STATE"])
HOME = complex(*map(float, os.environ["FLOTILLA_HOME"].split(",")))
RANGE_M = float(os.environ["FLOTILLA_RANGE_M"])

PROTOS = [f"messages/{name}.proto" for name in ("bounds", "mission", "fleet")]
subprocess.run(
    ["protoc", f"--python_out={STATE}", *PROTOS], cwd=Path(__file__).parents[2], check=True
)
sys.path.insert(0, str(STATE))
pb: Any = importlib.import_module("messages.fleet_pb2")


def point(place: complex) -> Any:
    return pb.Point(x=place.real, y=place.imag)


def place_of(message: Any) -> complex:
    return complex(message.x, message.y)


class Journal:
    """Every entry is on the disk before it is sent, and stays there until it is acknowledged."""

    def __init__(self, mission: str) -> None:
        self.file = open(STATE / "boat.journal", "a+b")
        self.file.seek(0)
        data, frames, whole = self.file.read(), [], 0
        while whole + 8 <= len(data):
            size, checksum = struct.unpack_from("<II", data, whole)
            if zlib.crc32(frame := data[whole + 8 : whole + 8 + size]) != checksum:
                break
            frames.append(frame)
            whole += 8 + size
        self.file.truncate(whole)  # The rest is a write that never finished.
        self.header = pb.JournalHeader(
            format_version=2, mission=mission, boat=NAME, journal=secrets.token_hex(5)
        )
        self.header.home.CopyFrom(point(HOME))
        if frames:
            self.header.ParseFromString(frames[0])
        else:
            self.write(self.header)
        self.entries = [pb.Entry.FromString(frame) for frame in frames[1:]]
        self.samples = sum(entry.HasField("sample") for entry in self.entries)
        self.acknowledged = 0

    def write(self, message: Any) -> None:
        frame = message.SerializeToString()
        self.file.write(struct.pack("<II", len(frame), zlib.crc32(frame)) + frame)
        self.file.flush()
        os.fsync(self.file.fileno())

    def add(self, entry: Any) -> None:
        entry.index = len(self.entries) + 1
        if entry.HasField("sample"):
            self.samples += 1
            entry.sample.seq = self.samples
        self.write(entry)
        self.entries.append(entry)


class Boat:
    def __init__(self, spec: Any) -> None:
        self.spec = spec
        self.journal = Journal(spec.mission_id)
        self.incarnation = secrets.randbits(64)
        track = [entry for entry in self.journal.entries if entry.HasField("track")]
        self.trail = [HOME] + [place_of(entry.position) for entry in track]  # The way back.
        self.position = self.trail[-1]
        self.travelled_m = track[-1].track.travelled_m if track else 0.0
        self.order = pb.Order(mission_time_s=spec.mission_time_s, time_scale=spec.time_scale)
        self.task = pb.Task()
        self.route: list[Any] = []
        self.held_s = 0.0
        self.lease_ends_s = self.ordered_s = time.monotonic()
        self.phase = pb.Report.WAITING

    def obey(self, order: Any, now_s: float) -> None:
        newer = (order.epoch, order.serial) > (self.order.epoch, self.order.serial)
        if order.incarnation != self.incarnation or not newer:
            return
        self.journal.acknowledged = order.stored_index
        ends_s = order.heartbeat_sent_s + order.lease_s
        new_task = order.revision != self.order.revision
        if ends_s <= now_s or (new_task and not order.HasField("task")):
            self.order.paused |= order.paused
            return
        if new_task:
            self.task, self.route, self.held_s = order.task, list(order.task.route.waypoints), 0
        self.order, self.lease_ends_s, self.ordered_s = order, ends_s, now_s

    def exhausted(self) -> bool:
        return bool(self.travelled_m >= 0.45 * RANGE_M)

    def done(self) -> bool:
        holding = self.held_s < self.task.hold.duration_s
        return self.exhausted() or not (self.route or holding)

    def log(self, now_s: float, **kind: Any) -> None:
        time_s = self.order.mission_time_s + (now_s - self.ordered_s) * self.order.time_scale
        self.journal.add(pb.Entry(time_s=time_s, position=point(self.position), **kind))

    def sail(self, goal: complex, step_s: float, now_s: float) -> bool:
        """Returns whether it is there."""
        leg_m = abs(goal - self.position)
        run_m = min(leg_m, self.spec.mission.fleet.speed_mps * step_s)
        self.position = (
            goal if run_m == leg_m else self.position + (goal - self.position) * run_m / leg_m
        )
        self.travelled_m += run_m
        if run_m == leg_m:
            left_m = RANGE_M - self.travelled_m
            self.log(now_s, track={"travelled_m": self.travelled_m, "range_left_m": left_m})
        return bool(run_m == leg_m)

    def measure(self, now_s: float) -> None:
        value = math.sin(self.position.real / 400) + math.cos(self.position.imag / 300)
        values = [value] * len(self.spec.mission.parameters)
        self.log(now_s, sample={"values": values, "revision": self.order.revision})

    def step(self, step_s: float, now_s: float) -> None:
        if self.task.HasField("retire") or self.exhausted():
            if self.position != HOME and self.sail(self.trail[-1], step_s, now_s):
                self.trail.pop()
            self.phase = pb.Report.HOME if self.position == HOME else pb.Report.RETURNING
        elif now_s >= self.lease_ends_s or self.order.paused or self.done():
            self.phase = pb.Report.WAITING
        else:
            self.phase = pb.Report.WORKING
            self.held_s += step_s
            if self.route and self.sail(place_of(self.route[0].position), step_s, now_s):
                self.trail.append(self.position)
                if self.route.pop(0).stop:
                    self.measure(now_s)

    def heartbeat(self, now_s: float) -> Any:
        journal = self.journal
        report = pb.Report(
            phase=self.phase,
            position=point(self.position),
            home=journal.header.home,
            range_left_m=RANGE_M / 2 - self.travelled_m + abs(self.position - HOME),
            travelled_m=self.travelled_m,
            speed_mps=self.spec.mission.fleet.speed_mps,
            sensors=2 ** len(self.spec.mission.parameters) - 1,
            revision=self.order.revision,
            task_done=self.done(),
            exhausted=self.exhausted(),
            simulated=True,
        )
        samples = [entry.index for entry in journal.entries if entry.HasField("sample")]
        return pb.Heartbeat(
            mission=self.spec.mission_id,
            incarnation=self.incarnation,
            sent_s=now_s,
            epoch=self.order.epoch,
            serial=self.order.serial,
            report=report,
            journal=journal.header.journal,
            last_index=len(journal.entries),
            last_sample_index=samples[-1] if samples else 0,
            entries=journal.entries[journal.acknowledged :][:256],
        )


def main() -> None:
    link = zmq.Context().socket(zmq.DEALER)
    link.linger = 0
    link.connect(os.environ["FLOTILLA_CONNECT"])

    def send(**body: Any) -> None:
        link.send(pb.Envelope(version=2, **{"from": NAME}, **body).SerializeToString())

    def receive(wait_s: float) -> Any:
        message = pb.Envelope.FromString(link.recv() if link.poll(int(1000 * wait_s)) else b"")
        if message.HasField("refusal"):
            sys.exit(f"{NAME} was refused: {message.refusal.reason}")
        return message

    answer = pb.Envelope()
    while not answer.HasField("mission_spec"):
        send(spec_request={})
        answer = receive(0.3)
    boat = Boat(answer.mission_spec)
    stepped_s = time.monotonic()
    while not (boat.order.released and boat.journal.acknowledged >= len(boat.journal.entries)):
        now_s = time.monotonic()
        boat.step((now_s - stepped_s) * boat.order.time_scale, now_s)
        stepped_s = now_s
        send(heartbeat=boat.heartbeat(now_s))
        period_s = max(boat.spec.mission.link.heartbeat_s / boat.order.time_scale, 0.1)
        while (wait_s := now_s + period_s - time.monotonic()) > 0.001:
            boat.obey(receive(wait_s).order, time.monotonic())


if __name__ == "__main__":
    main()
