"""Every subcommand when something runs out: it gives its usual result, or fails and says why."""

import os
import platform
import resource
import signal
import subprocess
import time
import unittest

from support import (BUILD, HWCOUNT, MARKED, SANITIZED, Case, by_path, hwcount, limit,
                     needs_counting, strict_json, subject)

WORK = [MARKED, *"loop 7 begin work touch 3 end work".split()]
HELPERS = {"record": BUILD / "cli/hwcount-record", "report": BUILD / "cli/hwcount-report",
           "annotate": BUILD / "cli/hwcount-report"}
HAS_PROFILER = HELPERS["report"].exists()
FAULTS = ["-e", "faults", "-c", "1"]


def storm(process):
    deadline = time.monotonic() + 0.3
    while time.monotonic() < deadline:
        for number in (signal.SIGCHLD, signal.SIGWINCH, signal.SIGSTOP, signal.SIGCONT):
            os.kill(process.pid, number)


@needs_counting
class Load(Case):
    def subcommands(self):
        """Each prints to standard output. With its failure status."""
        report = self.folder / "report.json"
        hwcount("stat", "--json", "-o", report, "-e", "faults", "--", *WORK)
        return [
            (["stat", "--json", "-o", "-", "-e", "faults", "--", *WORK], 125),
            (["stat", "-o", "-", "-I", "100", "--", *WORK], 125),
            (["compare", "-r", "2", "-e", "faults", "true", "true"], 2),
            (["list", "--chip", "ultrasparc-t1"], 2),
            (["encode", "--json", "--chip", "amd-k8", "DC_miss"], 2),
            (["decode", "--chip", "ultrasparc-t2", "PCR=0x17e8c084"], 2),
            (["doctor"], 2),
            (["selftest"], 2),
            (["merge", "--json", report], 2),
            *(self.readers() if HAS_PROFILER else []),
        ]

    def readers(self):
        recording = self.folder / "read.data"
        hwcount("record", *FAULTS, "-o", recording, "--", *subject("touch 300"))
        return [
            (["report", "-i", recording], 2),
            *((["report", "-i", recording, "--format", form], 2) for form in ("html", "folded")),
            (["annotate", "-i", recording, "--json"], 2),
        ]

    def with_recorder(self):
        """It prints nothing to standard output."""
        recorder = ["record", *FAULTS, "-o", self.folder / "perf.data", "--", *subject("touch 100")]
        return self.subcommands() + [(recorder, 125)] * HAS_PROFILER

    def assertRecorded(self):
        recording = self.folder / "perf.data"
        report = strict_json(hwcount("report", "-i", recording, "--json").stdout)
        recording.unlink()
        self.assertFalse(report["damaged"])
        self.assertBetween(report["samples"] + report["lost"], 100, 500)

    def assertWork(self, text):
        work = by_path(strict_json(text))["work"]
        self.assertEqual(work["calls"], 7)
        if work["events"][0]["status"] != "unavailable":
            self.assertBetween(work["events"][0]["count"], 21, 21 + 200 * SANITIZED + 10)

    def assertCopes(self, arguments, failure, result, usual):
        if result.returncode == failure:
            self.assertRegex(result.stderr, r"(?m)^hwcount: \S")
            return
        self.assertIn(result.returncode, (0, 1), result.stderr)
        is_noted = arguments[0] in HELPERS and result.stderr != usual.stderr
        if arguments[0] == "record":
            self.assertRecorded()
        elif arguments[0] in ("list", "encode", "decode", "merge", *HELPERS) and not is_noted:
            self.assertEqual(result.stdout, usual.stdout)
        elif arguments[:2] == ["stat", "--json"]:
            self.assertWork(result.stdout)

    def into(self, output, arguments):
        return hwcount(*arguments, capture_output=False, stdout=output, stderr=subprocess.PIPE)

    def test_a_full_disk(self):
        for arguments, failure in [*self.subcommands(), (["--help"], 2)]:
            with self.subTest(arguments), open("/dev/full", "wb") as full:
                self.assertFails(self.into(full, arguments), failure, "No space left")

    def test_a_closed_pipe(self):
        reader, writer = os.pipe()
        os.close(reader)
        self.addCleanup(os.close, writer)
        for arguments, failure in self.subcommands():
            with self.subTest(arguments):
                result = self.into(writer, arguments)
                if result.returncode != -signal.SIGPIPE:
                    self.assertFails(result, failure, "Broken pipe")

    @unittest.skipIf(SANITIZED, "sanitizers need descriptors of their own")
    def test_few_descriptors(self):
        for arguments, failure in self.with_recorder():
            usual = hwcount(*arguments)
            limits = {"selftest": (4, 5), "record": range(4, 20 + 5 * os.cpu_count(), os.cpu_count())}
            for most in limits.get(arguments[0], range(4, 16)):
                with self.subTest(arguments, most=most):
                    result = hwcount(*arguments, preexec_fn=limit(resource.RLIMIT_NOFILE, most))
                    self.assertCopes(arguments, failure, result, usual)

    @unittest.skipIf(SANITIZED or platform.libc_ver()[0] != "glibc", "it needs glibc's allocator")
    def test_failed_allocations(self):
        preload = str(BUILD / "tests/cli/libscarce-memory.so")
        for arguments, failure in self.with_recorder():
            if arguments[0] == "merge":  # json-c 0.16's parser crashes if it can't copy a key
                continue
            program = HELPERS.get(arguments[0], HWCOUNT)
            usual, allowed, is_done = hwcount(*arguments), 0, False
            while not is_done:
                with self.subTest(arguments, allowed=allowed):
                    environment = {**os.environ, "LD_PRELOAD": preload, "ALLOCATIONS": str(allowed)}
                    result = hwcount(*arguments, program=program, env=environment)
                    is_done = result.returncode in (0, 1)
                    self.assertCopes(arguments, failure, result, usual)
                allowed += 1 + allowed // 7

    def test_a_storm_of_signals(self):
        steps = "ready - loop 7 begin work touch 3 end work sleep 30".split()
        process = self.start([HWCOUNT, "stat", "--json", "-I", "10", "-e", "faults", MARKED, *steps])
        process.stdout.readline()
        process.stdin.close()
        storm(process)
        *intervals, totals = process.stderr.read().splitlines()
        self.assertEqual(process.wait(), 0)
        self.assertWork(totals)
        self.assertEqual(sum(strict_json(line)["events"][0]["count"] for line in intervals),
                         strict_json(totals)["events"][0]["count"])

    @unittest.skipUnless(HAS_PROFILER, "the profiler was not built")
    def test_a_recording_outlasts_signals_and_a_closed_pipe(self):
        process = self.start([HWCOUNT, "record", *FAULTS, *subject("ready - touch 100 sleep 30")],
                             cwd=self.folder)
        process.stdout.readline()
        process.stderr.close()
        process.stdin.close()
        storm(process)
        self.assertEqual(process.wait(), 0)
        self.assertRecorded()


if __name__ == "__main__":
    unittest.main()
