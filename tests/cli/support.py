"""What tests of the command share."""

import csv
import io
import json
import os
import resource
import shlex
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

BUILD = Path(os.environ["HWCOUNT_BUILD"])
HWCOUNT = str(BUILD / "cli/hwcount")
SUBJECT = str(BUILD / "tests/cli/subject")
LAUNCHER = str(BUILD / "tests/cli/launcher")
MARKED = str(BUILD / "tests/cli/marked")
SANITIZED = b"__asan_init" in Path(HWCOUNT).read_bytes()
PARANOID = int(Path("/proc/sys/kernel/perf_event_paranoid").read_text())
MS = 1_000_000

needs_counting = unittest.skipIf(
    PARANOID > 2 and os.geteuid() != 0, "perf_event_paranoid forbids this user all counting"
)
needs_valgrind = unittest.skipUnless(shutil.which("valgrind"), "Valgrind is not installed")


def subject(steps):
    return [SUBJECT, *steps.split()]


def hwcount(*arguments, program=HWCOUNT, **settings):
    settings = {"capture_output": True, "text": True, "timeout": 60, **settings}
    return subprocess.run([program, *arguments], check=False, **settings)


def limit(kind, most):
    """For `preexec_fn`."""
    return lambda: resource.setrlimit(kind, (most, most))


def strict_json(text):
    def refuse(constant):
        raise ValueError(constant)

    return json.loads(text, parse_constant=refuse)


def csv_rows(*arguments, **settings):
    """The rows of `stat --csv`."""
    text = hwcount("stat", "--csv", *arguments, text=False, **settings).stderr.decode()
    header, *rows = csv.reader(io.StringIO(text, newline=""), strict=True)
    assert all(len(row) == len(header) for row in rows), text
    return [dict(zip(header, row)) for row in rows]


def by_path(report):
    return {"/".join(region["path"]): region for region in report["regions"]}


def by_name(items):
    return {item["name"]: item for item in items}


def counts(report):
    return [event["count"] for event in report["events"]]


def in_lab(script, *options):
    """Runs a shell script in one guest, and gives the files that it leaves in /out."""
    runner = Path(__file__).parent.parent / "lab/run"
    with tempfile.TemporaryDirectory() as out:
        script = f"subject={shlex.quote(SUBJECT)} marked={shlex.quote(MARKED)}\nchmod 777 /out\n{script}\ntrue"
        subprocess.run([runner, "--out", out, *options, BUILD, script], check=True)
        return {path.name: path.read_text() for path in Path(out).iterdir()}


class Case(unittest.TestCase):
    def setUp(self):
        self.folder = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.folder)

    def stat(self, *arguments, status=0, **settings):
        """The last report of `stat --json`."""
        return self.reports(*arguments, status=status, **settings)[-1]

    def reports(self, *arguments, status=0, **settings):
        result = hwcount("stat", "--json", *arguments, **settings)
        self.assertEqual(result.returncode, status, result.stderr)
        return [strict_json(line) for line in result.stderr.split("\n") if line]

    def start(self, command, **settings):
        pipes = {name: subprocess.PIPE for name in ("stdin", "stdout", "stderr")}
        process = subprocess.Popen(command, text=True, **pipes, **settings)
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

    def as_ordinary_user(self, *programs):
        """Settings that run hwcount without root, and copies of programs that it may run."""
        if PARANOID > 2:
            self.skipTest("perf_event_paranoid forbids ordinary users all counting")
        self.folder.chmod(0o777)
        program, *copies = [shutil.copy(path, self.folder) for path in (HWCOUNT, *programs)]
        settings = {"program": program, "cwd": self.folder}
        if os.geteuid() == 0:
            settings.update(user=65534, group=65534, extra_groups=[])
        return settings, *copies

    def assertBetween(self, value, least, most):
        self.assertTrue(least <= value <= most, f"{value} is not from {least} to {most}")

    def assertFails(self, result, status, part):
        self.assertEqual(result.returncode, status, result.stderr)
        self.assertIn(part, result.stderr)


class LabCase(Case):
    """Tests of the files that one guest leaves, when it has run `script` with `options`."""

    script, options = None, ()

    @classmethod
    def setUpClass(cls):
        cls.files = in_lab(cls.script, *cls.options)

    def report(self, name):
        return strict_json(self.files[name])
