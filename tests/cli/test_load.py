"""Every subcommand when something runs out: it gives its usual result, or fails and says why."""

import os
import platform
import resource
import signal
import subprocess
import time
import unittest
from pathlib import Path

from support import (BUILD, HWCOUNT, MARKED, SANITIZED, Case, by_path, hwcount, limit,
                     needs_counting, strict_json)

WORK = [MARKED, *"loop 7 begin work touch 3 end work".split()]
REPORTER = BUILD / "cli/hwcount-report"
RECORDING = Path(__file__).parent.parent / "fuzz/seeds/recording/file"
PROFILER = [
    (["report", "-i", RECORDING], 2),
    (["report", "-i", RECORDING, "--format", "html"], 2),
]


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
            *(PROFILER if REPORTER.exists() else []),
        ]

    def assertWork(self, text):
        work = by_path(strict_json(text))["work"]
        self.assertEqual(work["calls"], 7)
        if work["events"][0]["status"] != "unavailable":
            self.assertBetween(work["events"][0]["count"], 21, 21 + 200 * SANITIZED + 10)

    def assertCopes(self, arguments, failure, result, usual):
        if result.returncode == failure:
            self.assertRegex(result.stderr, r"^hwcount: \S")
            return
        self.assertIn(result.returncode, (0, 1), result.stderr)
        is_noted = arguments[0] == "report" and result.stderr != usual.stderr
        if arguments[0] in ("list", "encode", "decode", "merge", "report") and not is_noted:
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
        for arguments, failure in self.subcommands():
            usual = hwcount(*arguments)
            for most in (4, 5) if arguments[0] == "selftest" else range(4, 16):
                with self.subTest(arguments, most=most):
                    result = hwcount(*arguments, preexec_fn=limit(resource.RLIMIT_NOFILE, most))
                    self.assertCopes(arguments, failure, result, usual)

    @unittest.skipIf(SANITIZED or platform.libc_ver()[0] != "glibc", "it needs glibc's allocator")
    def test_failed_allocations(self):
        preload = str(BUILD / "tests/cli/libscarce-memory.so")
        for arguments, failure in self.subcommands():
            if arguments[0] == "merge":  # json-c 0.16's parser crashes if it can't copy a key
                continue
            program = REPORTER if arguments[0] == "report" else HWCOUNT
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
        deadline = time.monotonic() + 0.3
        while time.monotonic() < deadline:
            for number in (signal.SIGCHLD, signal.SIGWINCH, signal.SIGSTOP, signal.SIGCONT):
                os.kill(process.pid, number)
        *intervals, totals = process.stderr.read().splitlines()
        self.assertEqual(process.wait(), 0)
        self.assertWork(totals)
        self.assertEqual(sum(strict_json(line)["events"][0]["count"] for line in intervals),
                         strict_json(totals)["events"][0]["count"])


if __name__ == "__main__":
    unittest.main()
