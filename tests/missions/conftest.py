import importlib
import struct
import subprocess
import sys
import zlib

import pytest
from harness import ROOT, Processes, rows


@pytest.fixture
def processes(tmp_path):
    started = Processes(tmp_path)
    yield started
    started.end_all()


@pytest.fixture(scope="session")
def pb(tmp_path_factory):
    folder = tmp_path_factory.mktemp("protos")
    protos = [f"messages/{name}.proto" for name in ("bounds", "mission", "fleet")]
    subprocess.run(["protoc", f"--python_out={folder}", *protos], cwd=ROOT, check=True)
    sys.path.insert(0, str(folder))
    return importlib.import_module("messages.fleet_pb2")


@pytest.fixture
def check_stored_once(pb):
    """Compares samples.csv with the boats' journals, read here from the documented format."""

    def frames(data):
        while len(data) >= 8:
            size, checksum = struct.unpack_from("<II", data)
            payload, data = data[8 : 8 + size], data[8 + size :]
            assert zlib.crc32(payload) == checksum
            yield payload

    def check(mission, state_folders):
        journalled = []
        for file in (file for folder in state_folders for file in folder.glob("*.journal")):
            first, *rest = frames(file.read_bytes())
            header = pb.JournalHeader.FromString(first)
            samples = [e.sample for e in map(pb.Entry.FromString, rest) if e.HasField("sample")]
            journalled += [(header.boat, header.journal, s.seq, s.values[0]) for s in samples]
        stored = rows(mission / "samples.csv")
        keys = [(r["boat"], r["journal"], int(r["seq"]), float(r["field_1"])) for r in stored]
        assert journalled and sorted(keys) == sorted(journalled)
        return len(keys)

    return check
