"""Recordings for the tests of report and annotate: made up, so that every answer is exact."""

import shutil
import struct
import subprocess
import tempfile
import unittest
from pathlib import Path

from support import BUILD, Case, hwcount, strict_json

PROGRAMS = Path(__file__).parent / "profiled"
PID = 4_300_000  # more than any real process has
KERNEL_PID = 0xFFFFFFFF
USER, KERNEL, EXACT_IP = 2, 1, 1 << 14
HARDWARE, SOFTWARE = 0, 1
CONTEXT_USER, CONTEXT_KERNEL = 2**64 - 512, 2**64 - 128
CPU_CLOCK, PAGE_FAULTS = 0, 2
# IP, TID, TIME, CALLCHAIN, PERIOD, IDENTIFIER
SAMPLE_TYPE = 0x1 | 0x2 | 0x4 | 0x20 | 0x100 | 0x10000
SAMPLE_ID_ALL, NO_USER_CHAIN = 1 << 18, 1 << 22
HAS_HOSTNAME, FEATURES_SIZE = 1 << 3, 16

needs_profiler = unittest.skipUnless(
    (BUILD / "cli/hwcount-report").exists(), "the profiler was not built"
)


def needs(program):
    return unittest.skipUnless(shutil.which(program), f"{program} is not installed")


def run(*command, **settings):
    settings = {"capture_output": True, "text": True, "check": True, "timeout": 100, **settings}
    return subprocess.run([str(word) for word in command], **settings).stdout


def padded(text):
    text = text if isinstance(text, bytes) else str(text).encode()
    return text + bytes(8 - len(text) % 8)


def record(kind, body, misc=0):
    return struct.pack("=IHH", kind, misc, 8 + len(body)) + body


class Binary:
    """A program as the kernel would map it, and its symbols as binutils sees them."""

    def __init__(self, path, base=0x55550000000):
        self.path, self.base = path, base
        self.segments = [
            [int(word, 16) for word in line.split()[1:5]]
            for line in run("readelf", "-lW", path).splitlines()
            if line.split()[:1] == ["LOAD"] and " E " in line
        ]
        if "EXEC (" in run("readelf", "-h", path):
            self.base = 0
        notes = run("readelf", "-n", path).partition("Build ID: ")[2]
        self.build_id = bytes.fromhex(notes.split()[0]) if notes else b""
        rows = [line.split() for line in run("nm", "-S", "--defined-only", path).splitlines()]
        self.symbols = {row[3]: (int(row[0], 16), int(row[1], 16)) for row in rows if len(row) == 4}

    def __getitem__(self, symbol):
        """An address that is within the function, as a sample or as a return address."""
        return self.base + self.symbols[symbol][0] + 1

    def address_of_line(self, function, marker):
        start, size = self.symbols[function]
        places = run("addr2line", "-e", self.path, *map(hex, range(start, start + size)))
        lines = [place.split()[0].rpartition(":")[2] for place in places.splitlines()]
        return self.base + start + lines.index(str(line_of(marker)))


class Recording:
    def __init__(self, *configs):
        self.configs, self.records, self.time = configs or [CPU_CLOCK], [], 0
        self.type, self.flags = SOFTWARE, {}

    def now(self, time=None):
        self.time = time or self.time + 10
        return self.time

    def add(self, kind, body, misc=USER, time=None):
        self.records.append(record(kind, body + struct.pack("=IIQQ", 0, 0, self.now(time), 1), misc))

    def name(self, name, pid=PID, tid=None):
        self.add(3, struct.pack("=II", pid, tid or pid) + padded(name))

    def map(self, path, start, size, offset=0, build_id=b"", pid=PID, time=None):
        body = struct.pack("=IIQQQB3x20sII", pid, pid, start, size, offset, len(build_id), build_id, 5, 2)
        misc = (KERNEL if pid == KERNEL_PID else USER) | (1 << 14 if build_id else 0)
        self.add(10, body + padded(path), misc, time)

    def load(self, binary, **settings):
        for offset, address, _, size in binary.segments:
            spare = address % 4096
            start = binary.base + address - spare
            self.map(binary.path, start, size + spare, offset - spare, binary.build_id, **settings)

    def sample(self, *stack, times=1, event=0, period=1000, pid=PID, tid=None, time=None, kernel=(),
               misc=0):
        """Stacks are given from the outermost frame."""
        chain = [CONTEXT_KERNEL, *kernel[::-1]] if kernel else []
        chain += [CONTEXT_USER, *stack[::-1]]
        fields = event + 1, chain[1], pid, tid or pid, self.now(time), period, len(chain), *chain
        body = struct.pack(f"=QQIIQQQ{len(chain)}Q", *fields)
        self.records.append(record(9, body, misc | (KERNEL if kernel else USER)) * times)

    def name_event(self, event, name):
        self.records.append(record(78, struct.pack("=QQ", 2, event + 1) + padded(name)))

    def end_round(self):
        self.records.append(record(68, b""))

    def __bytes__(self):
        count = len(self.configs)
        ids = struct.pack(f"={count}Q", *range(1, count + 1))
        attrs = b"".join(
            struct.pack("=IIQQQQQ16xQQ", self.type, 64, config, 1000, SAMPLE_TYPE, 0,
                        SAMPLE_ID_ALL | self.flags.get(i, 0), 104 + 8 * i, 8)
            for i, config in enumerate(self.configs)
        )
        data, start = b"".join(self.records), 104 + len(ids)
        sections = start, len(attrs), start + len(attrs), len(data)
        header = struct.pack("=8s6Q16xQ24x", b"PERFILE2", 104, 80, *sections, HAS_HOSTNAME)
        return header + ids + attrs + data + bytes(FEATURES_SIZE)


class ProfileCase(Case):
    """Works in a folder where the recording is perf.data."""

    @classmethod
    def setUpClass(cls):
        cls.programs = Path(tempfile.mkdtemp())
        cls.addClassCleanup(shutil.rmtree, cls.programs)

    @classmethod
    def build(cls, name, *options, source="split.c", compiler="gcc"):
        path = cls.programs / name
        run(compiler, "-O2", "-g", "-Wl,--build-id", *options, "-o", path, PROGRAMS / source)
        return Binary(path)

    def save(self, recording):
        (self.folder / "perf.data").write_bytes(bytes(recording))

    def jit(self, recording, lines, pid=PID):
        """Maps anonymous code at 0x1000 to 0x10000000, and gives it a perf map."""
        path = Path(f"/tmp/perf-{pid}.map")
        path.write_bytes(lines)
        self.addCleanup(path.unlink, missing_ok=True)
        recording.map("//anon", 0x1000, 0x10000000, pid=pid)

    def invent(self, recording, names, pid):
        """Functions of any names. Gives an address in each."""
        encoded = [name if isinstance(name, bytes) else name.encode() for name in names]
        lines = [b"%x 10 %s\n" % (0x1000 + 16 * i, name) for i, name in enumerate(encoded)]
        self.jit(recording, b"".join(lines), pid)
        return [0x1008 + 16 * i for i in range(len(names))]

    def hwcount(self, *arguments, **settings):
        return hwcount(*map(str, arguments), cwd=self.folder, **settings)

    def output(self, *arguments, **settings):
        result = self.hwcount(*arguments, **settings)
        self.assertEqual(result.returncode, 0, result.stderr)
        return result.stdout

    def report(self, *arguments, **settings):
        return strict_json(self.output("report", "--format", "json", *arguments, **settings))

    def selves(self, *arguments, **settings):
        rows = self.report(*arguments, **settings)["rows"]
        return {row["name"]: row["self"] for row in rows if row["self"]}

    def folded(self, *arguments):
        lines = self.output("report", "--format", "folded", *arguments).splitlines()
        return {line.rpartition(" ")[0]: int(line.rpartition(" ")[2]) for line in lines}


def line_of(marker, source="split.c"):
    lines = (PROGRAMS / source).read_text().splitlines()
    return 1 + next(i for i, line in enumerate(lines) if f"/* {marker} */" in line)
