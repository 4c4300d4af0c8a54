"""`stat` as a wrapper: exit statuses, signals, and what the command inherits."""

import os
import pty
import resource
import signal
import time
import unittest
from pathlib import Path

from support import HWCOUNT, Case, counts, hwcount, needs_counting, strict_json, subject

MODES = ([], ["--per-thread"])


@needs_counting
class ExitStatus(Case):
    def test_the_commands_status(self):
        for mode in MODES:
            report = self.stat(*mode, *subject("exit 7"), status=7)
            self.assertEqual((report["exit_code"], report["signal"]), (7, None))

    def test_death_by_signal_still_reports(self):
        for mode in MODES:
            report = self.stat(*mode, "-e", "faults", *subject("touch 900 raise 9"), status=137)
            self.assertEqual((report["exit_code"], report["signal"]), (None, 9))
            self.assertGreater(counts(report)[0], 900)

    def test_a_command_that_cannot_start(self):
        for mode in MODES:
            self.assertFails(hwcount("stat", *mode, "no-such-program"), 127, "No such file")
            self.assertFails(hwcount("stat", *mode, self.folder), 126, "Permission denied")

    def test_a_failed_repeat_ends_the_runs(self):
        script = "echo >>runs; [ $(wc -l <runs) != 3 ] || exit 5"
        report = self.stat("-r9", "sh", "-c", script, status=5, cwd=self.folder)
        self.assertEqual((report["runs"], report["exit_code"]), (2, 5))
        self.assertEqual(self.stat("-r9", "false", status=1)["runs"], 1)

    def test_our_own_failures_come_before_the_command(self):
        for options, part in (
            (["-e", "instrutcions"], "did you mean instructions"),
            (["-e", "{cs"], "{"),
            (["-e", ""], "event"),
            (["-o", "/no/such/folder/file"], "/no/such/folder/file"),
            (["-o", "."], "directory"),
            (["-r", "0"], "--repeat"),
            (["-I", "1s"], "'1s'"),
            (["-p", "1,"], "--pid"),
            (["--json", "--csv"], "choose one"),
            (["-r2", "-I5"], "combined"),
            (["--frobnicate"], "--frobnicate"),
        ):
            with self.subTest(options):
                result = hwcount("stat", *options, "--", "touch", "ran", cwd=self.folder)
                self.assertFails(result, 125, part)
                self.assertEqual(list(self.folder.iterdir()), [])
        self.assertFails(hwcount("stat"), 125, "nothing to count")
        self.assertFails(hwcount("stat", "-e"), 125, "needs an argument")
        self.assertFails(hwcount("stats"), 2, "no subcommand")

    def test_missing_events_can_be_allowed(self):
        report = self.stat("--allow-missing", "-e", "nothing-at-all", "-e", "faults", "true")
        self.assertEqual([each["status"] for each in report["events"]], ["unavailable", "counted"])
        self.assertIsNone(counts(report)[0])


@needs_counting
class Signals(Case):
    def test_signals_reach_the_command(self):
        for mode in MODES:
            for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGUSR1):
                stat = self.start([HWCOUNT, "stat", "--json", *mode, *subject("ready -")])
                stat.stdout.readline()
                stat.send_signal(number)
                self.assertEqual(strict_json(stat.stderr.read())["signal"], number)
                self.assertEqual(stat.wait(), 128 + number)

    def test_control_c_arrives_once(self):
        script = "trap 'echo caught' INT; echo ready; sleep 5; sleep 0.2; echo done"
        pid, terminal = pty.fork()
        if pid == 0:
            os.execv(HWCOUNT, [HWCOUNT, "stat", "-o", "/dev/null", "sh", "-c", script])
        seen = os.read(terminal, 100)
        time.sleep(0.2)
        os.write(terminal, b"\x03")
        while b"done" not in seen:
            seen += os.read(terminal, 100)
        self.assertEqual((seen.count(b"caught"), os.waitpid(pid, 0)[1]), (1, 0))
        os.close(terminal)

    def test_a_terminal_that_loses_its_leader_hangs_up_once(self):
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        self.addCleanup(os.close, theirs)
        session = f'exec 3<&0 4<{os.ttyname(theirs)}; "$@" <&3 & exec sleep 60'
        script = "trap 'echo caught' HUP; echo $PPID; read -r line || read -r line || read -r line"
        leader = self.start(["sh", "-c", session, "sh", HWCOUNT, "stat", "sh", "-c", script],
                            start_new_session=True)
        stat = int(leader.stdout.readline())
        # Stopped, it can't pass on a second signal so soon that it merges with the first.
        os.kill(stat, signal.SIGSTOP)
        leader.kill()
        first = leader.stdout.readline()
        os.kill(stat, signal.SIGCONT)
        time.sleep(0.1)
        leader.stdin.close()
        self.assertEqual((first, leader.stdout.read()), ("caught\n", ""))

    def test_interrupted_repeats_do_not_look_complete(self):
        script = "trap '' TERM; echo ready; read -r line"
        stat = self.start([HWCOUNT, "stat", "--json", "-r5", "sh", "-c", script])
        stat.stdout.readline()
        stat.terminate()
        _, report = stat.communicate("\n")
        self.assertEqual((strict_json(report)["runs"], stat.returncode), (1, 143))

    def test_a_traced_command_can_be_stopped_and_continued(self):
        script = "echo $$; kill -STOP $$; exit 3"
        stat = self.start([HWCOUNT, "stat", "--per-thread", "sh", "-c", script])
        pid = int(stat.stdout.readline())
        time.sleep(0.3)
        self.assertIn(Path(f"/proc/{pid}/stat").read_text().split()[2], "tT")
        os.kill(pid, signal.SIGCONT)
        self.assertEqual(stat.wait(), 3)


@needs_counting
class Inheritance(Case):
    def assertUnchanged(self, command, prepare):
        plain = hwcount(*command[1:], program=command[0], preexec_fn=prepare)
        for mode in ([], ["--per-thread"], ["-r2"]):
            out = self.folder / "report"
            counted = hwcount("stat", "-o", out, *mode, *command, preexec_fn=prepare)
            self.assertEqual(counted.stdout, plain.stdout * (2 if "-r2" in mode else 1))
            self.assertEqual((counted.returncode, counted.stderr), (0, ""))
            self.assertIn("elapsed", out.read_text())

    def test_descriptors(self):
        self.assertUnchanged(["ls", "/proc/self/fd"], None)
        self.assertUnchanged(["ls", "/proc/self/fd"], lambda: os.close(0))

    def test_limits_and_signal_settings(self):
        def prepare():
            resource.setrlimit(resource.RLIMIT_NOFILE, (200, 900))
            signal.signal(signal.SIGCHLD, signal.SIG_IGN)
            signal.signal(signal.SIGHUP, signal.SIG_IGN)
            signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR2])

        command = ["grep", "-hE", "^Sig(Blk|Ign)|open files", "/proc/self/status", "/proc/self/limits"]
        self.assertUnchanged(command, prepare)
        self.assertUnchanged(command, None)

    def test_standard_input(self):
        self.assertEqual(hwcount("stat", "cat", input="text").stdout, "text")


if __name__ == "__main__":
    unittest.main()
