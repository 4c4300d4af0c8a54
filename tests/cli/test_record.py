"""Recordings of programs whose answers are known, read back by report and by perf."""

import os
import platform
import re
import resource
import shutil
import signal
import subprocess
import time
import unittest
from pathlib import Path

from recordings import ProfileCase, line_of, needs, needs_profiler, run
from support import (BUILD, HWCOUNT, SANITIZED, SUBJECT, hwcount, limit, needs_counting,
                     strict_json, subject)

RECORDER = BUILD / "cli/hwcount-record"
FAULTS = ("-e", "page-faults", "-c", "1")
CLOCK = ("-e", "cpu-clock")


def figure(summary, words):
    found = re.search(rf"([\d,.]+)%?  {words}", summary)
    return float(found[1].replace(",", "")) if found else 0


@needs_profiler
@needs_counting
class RecordCase(ProfileCase):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.split = cls.build("split").path

    def record(self, *arguments, status=0, **settings):
        result = self.hwcount("record", *arguments, **settings)
        self.assertEqual(result.returncode, status, result.stderr)
        return result.stderr

    def begin(self, *arguments, **settings):
        """Returns once the recorder has written its first record."""
        recorder = self.start([HWCOUNT, "record", *map(str, arguments)], cwd=self.folder, **settings)
        self.await_size(1)
        return recorder

    def await_size(self, size, path=None):
        path, deadline = path or self.folder / "perf.data", time.monotonic() + 30
        while not path.exists() or path.stat().st_size < size:
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.01)

    def assertMostlyIn(self, pattern):
        stacks = self.folded()
        matching = sum(count for stack, count in stacks.items() if re.search(pattern, stack))
        self.assertGreater(matching, 0.8 * sum(stacks.values()), stacks)

    def assertAllFaults(self, summary, expected):
        """A busy machine may lose samples, but none goes uncounted."""
        report = self.report()
        self.assertEqual(report["samples"], figure(summary, "samples of"))
        self.assertEqual(report["lost"], figure(summary, "samples were lost"))
        self.assertBetween(report["samples"] + report["lost"], expected, expected + 400)


class Answers(RecordCase):
    def test_time_splits_three_to_one(self):
        summary = self.record("--", self.split)
        self.assertRegex(summary, "samples of cycles|The event is cpu-clock")
        self.assertGreater(figure(summary, "of the stacks are complete"), 98)
        selves = self.selves()
        self.assertBetween(selves["heavy"] / selves["light"], 2.3, 3.9)
        self.assertMostlyIn("^_start;.*;main;work;(heavy|light)")

    def test_faults_come_from_one_line(self):
        self.assertAllFaults(self.record(*FAULTS, self.split, 1), 2000)
        name, count = next(iter(self.selves("--by", "line").items()))
        self.assertIn(f"split.c:{line_of('faults')}", name)
        self.assertBetween(count, 2000 - self.report()["lost"], 2000)

    def test_a_period_takes_every_nth(self):
        self.record("-e", "page-faults", "-c", 100, self.split, 1)
        self.assertBetween(self.selves()["touch"], 18, 21)

    def test_several_events_stay_apart(self):
        self.record("-e", "cpu-clock,page-faults", self.split)
        for event, hottest in ("cpu-clock", "heavy"), ("page-faults", "touch"):
            self.assertEqual(next(iter(self.selves("-e", event))), hottest)

    def test_a_delay_leaves_out_the_start(self):
        self.record(*FAULTS, "-D", 500, *subject("touch 3000 sleep 1500 touch 200"))
        self.assertBetween(self.report()["samples"], 200, 300)

    def test_what_short_processes_leave_unsampled_is_said(self):
        every_500 = "-e", "page-faults", "-c", 500
        summary = self.record(*every_500, *subject("loop 200 fork 1 touch 200"))
        self.assertIn("threads end before their first sample", summary)
        self.assertNotIn("left out", self.record(*every_500, *subject("touch 40000")))
        self.assertNotIn("left out", self.record(*CLOCK, "-F", 1, self.split))

    def test_losses_are_counted(self):
        recorder = self.begin(*FAULTS, *subject("ready - touch 12000 ready -"))
        recorder.stdout.readline()
        recorder.send_signal(signal.SIGSTOP)
        os.waitpid(recorder.pid, os.WUNTRACED)
        print(file=recorder.stdin, flush=True)
        recorder.stdout.readline()
        recorder.send_signal(signal.SIGCONT)
        summary = recorder.communicate("\n")[1]
        self.assertGreater(figure(summary, "samples were lost"), 4000)
        self.assertAllFaults(summary, 12000)

    @needs("perf")
    def test_perf_reads_the_same(self):
        self.record("-e", "cpu-clock,page-faults", self.split)
        text = run("perf", "report", "--stdio", "-n", "--no-children", cwd=self.folder)
        heavy = self.selves("-e", "cpu-clock")["heavy"]
        self.assertRegex(text, rf"(?s)'cpu-clock'.* {heavy} +split +split +\[\.\] heavy.*_start")
        self.assertRegex(text, r"(?s)'page-faults'.*\[\.\] touch")
        ids = run("perf", "buildid-list", cwd=self.folder)
        self.assertIn(f"{self.build('split').build_id.hex()} {self.split}", ids)


class Stacks(RecordCase):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.stacks = cls.build("stacks", "-ldl", source="stacks.c").path

    def test_tables_lead_to_the_first_frame(self):
        library = self.build("libsplit.so", "-shared", "-fPIC").path
        for arguments, pattern in [
            (["descend", 200], "main(;descend){200};leaf"),
            (["signal"], "main;interrupted;.*;handler;leaf"),
            (["time"], "main;ask_time;.*clock_gettime"),
            (["realign"], "main;realigned;leaf"),
            (["load", library], "main;work;(heavy|light)"),
            (["fork"], "main;leaf"),
        ]:
            with self.subTest(arguments[0]):
                self.record(*CLOCK, self.stacks, *arguments)
                self.assertMostlyIn("^_start;.*;" + pattern)

    def test_frame_pointers_stand_in_for_tables(self):
        options = "-O0", "-g0", "-fno-asynchronous-unwind-tables", "-fno-unwind-tables", "-ldl"
        self.record(*CLOCK, self.build("bare", *options, source="stacks.c").path, "descend", 3)
        self.assertMostlyIn("^_start;.*;main(;descend){3};leaf")

    def test_a_stack_beyond_the_copy_is_counted_as_cut(self):
        summary = self.record(*CLOCK, self.stacks, "descend", 1000)
        self.assertGreater(figure(summary, "stacks are cut"), 0.8 * figure(summary, "samples of"))
        self.assertMostlyIn("(;descend){200};leaf")

    def test_children_are_followed_through_exec(self):
        self.record(*CLOCK, "sh", "-c", f"{self.stacks} signal; exec {self.split} 1000000")
        self.assertMostlyIn("^_start;.*;main;(.*;leaf|work;)")
        self.assertLessEqual({"leaf", "heavy"}, set(self.selves()))


@unittest.skipUnless(platform.machine() == "x86_64", "only x86 samples precise addresses apart")
@unittest.skipIf(SANITIZED, "a sanitizer's library must be loaded before the model")
class Precision(RecordCase):
    def record_on(self, counters, precision, events, status=0, **variables):
        """On a model of a PMU. Gives each event's name and what the summary says of it."""
        model = {"LD_PRELOAD": str(BUILD / "tests/cli/libprecise-pmu.so"),
                 "COUNTERS": str(counters), "PRECISION": str(precision)}
        self.summary = self.record("-e", events, self.split, 1_000_000, status=status,
                                   program=RECORDER, env={**os.environ, **model, **variables})
        return re.findall(r"samples of (\S+), .*; (:p+|not)", self.summary)

    def shown(self, *arguments):
        report = strict_json(self.output(*arguments, "--json"))
        return [event["name"] for event in report["events"] if event["samples"]]

    def test_twins_take_the_best_of_the_spare_counters(self):
        cycles, branches = ("cycles", "not"), ("branches", "not")
        for counters, precision, expected in [
            (4, 3, [cycles, ("cycles:P", ":ppp"), branches, ("branches:P", ":pp")]),
            (3, 2, [cycles, ("cycles:P", ":pp"), branches]),
            (2, 3, [cycles, branches]),
            (1, 3, [cycles, branches]),
            (4, 0, [cycles, branches]),
        ]:
            with self.subTest(counters=counters, precision=precision):
                self.assertEqual(self.record_on(counters, precision, "cycles,branches"), expected)

    def test_a_precision_that_is_named_has_no_twin_and_a_warning(self):
        self.assertEqual(self.record_on(4, 3, "cycles:pp"), [("cycles:pp", "not")])
        self.assertIn("some callers may be false", self.summary)
        self.assertEqual(len(self.record_on(4, 3, "cycles,cycles:P")), 2)

    def machine_with(self, pmu, **files):
        files = {f"bus/event_source/devices/{pmu}/{name}": text for name, text in files.items()}
        for name, text in {**files, "devices/system/cpu/online": "0"}.items():
            (self.folder / "sys" / name).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / "sys" / name).write_text(text)

    def test_amd_has_a_twin_where_the_kernel_can_filter_its_modes(self):
        amd = {"AMD": "1", "HWCOUNT_SYSROOT": str(self.folder)}
        self.machine_with("ibs_op", type="11")
        self.assertEqual(self.record_on(4, 2, "cycles", **amd), [("cycles", "not")])
        self.record_on(4, 2, "cycles:pp", status=125, **amd)
        self.assertIn("before Linux 6.14", self.summary)
        self.machine_with("ibs_op", **{"format/swfilt": "config2:0"})
        self.assertIn(("cycles:P", ":pp"), self.record_on(4, 2, "cycles", **amd))

    def test_load_latency_is_sampled_precisely_or_refused(self):
        self.machine_with("cpu", type="4", **{
            "format/event": "config:0-7", "format/umask": "config:8-15",
            "format/ldlat": "config1:0-15", "events/mem-loads": "event=0xcd,umask=1,ldlat=3"})
        self.record_on(4, 2, "mem-loads", HWCOUNT_SYSROOT=str(self.folder))
        self.assertEqual(re.findall(r"samples of (\S+),", self.summary), ["mem-loads"])
        self.assertIn("some callers may be false", self.summary)
        self.record_on(4, 0, "mem-loads", status=125, HWCOUNT_SYSROOT=str(self.folder))
        self.assertIn("only for precise samples", self.summary)

    def test_places_come_from_the_twin_and_stacks_from_the_event(self):
        self.record_on(4, 3, "cycles")
        self.assertGreater(figure(self.summary, "of the stacks are complete"), 98)
        self.assertMostlyIn("^_start;.*;main;")
        for arguments, expected in [
            ("report", ["cycles"]),
            ("report --by line --tree", ["cycles"]),
            ("report --by line --focus main", ["cycles"]),
            ("report --by line", ["cycles:P"]),
            ("annotate -e cycles", ["cycles:P"]),
            ("report -e cycles:P", ["cycles:P"]),
            ("report -e cycles,cycles:P", ["cycles", "cycles:P"]),
        ]:
            self.assertEqual(self.shown(*arguments.split()), expected, arguments)
        self.assertEqual(next(iter(self.selves("-e", "cycles:P"))), "heavy")


class Targets(RecordCase):
    def attach(self, option):
        steps = "thread 3 name other ready - touch 700 sleep 2000 touch 300 fork 1 touch 500"
        target = self.start(subject(steps))
        target.stdout.readline()
        recorder = self.begin(*FAULTS, option, target.pid, "sh", "-c", "echo; read line; true")
        recorder.stdout.readline()
        target.communicate("\n")
        return recorder.communicate("\n")[1]

    def test_a_process_has_its_threads_and_children(self):
        self.assertAllFaults(self.attach("-p"), 1500)
        self.assertMostlyIn("^_start;|^[^;]*clone")
        self.assertIn("other", " ".join(self.selves("--by", "thread")))

    def test_a_thread_is_sampled_alone(self):
        self.assertAllFaults(self.attach("-t"), 300)

    def test_recording_ends_with_the_target_or_a_signal(self):
        target = self.start(subject("ready -"))
        recorder = self.begin("-p", target.pid)
        recorder.send_signal(signal.SIGINT)
        self.assertEqual(recorder.wait(30), 0)
        (self.folder / "perf.data").unlink()
        recorder = self.begin("-p", target.pid)
        target.communicate("\n")
        self.assertEqual(recorder.wait(30), 0)

    def test_rings_shrink_for_an_ordinary_user(self):
        settings, _, split = self.as_ordinary_user(RECORDER, self.split)
        settings["preexec_fn"] = limit(resource.RLIMIT_MEMLOCK, 0)
        result = hwcount("record", *CLOCK, split, **settings)
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertMostlyIn("^_start;.*;main;work;")

    def test_bad_requests_name_the_cause(self):
        for arguments, cause in [
            ("", "nothing to sample"),
            ("-c 1 -F 1 true", "one of -c and -F"),
            ("-F 2000000000 true", "at most"),
            ("-e cpu-clock -c 5 true", "at least 10000"),
            ("-e nonsense true", "nonsense"),
            ("-p 4300000", "there is none"),
            ("-o . true", "plain file"),
            ("-o absent/file true", "No such file"),
        ]:
            self.assertIn(cause, self.record(*arguments.split(), status=125))
        self.assertEqual(list(self.folder.iterdir()), [])


class Files(RecordCase):
    def test_it_is_private_and_no_earlier_one_is_lost(self):
        path = self.folder / "perf.data"
        path.write_text("first")
        self.record("true", umask=0)
        second = path.read_bytes()
        self.assertIn("cannot run", self.record("./absent", status=127))
        self.assertIn("perf.data.old.2", self.record(SUBJECT, "exit", 3, status=3, umask=0))
        self.assertEqual((self.folder / "perf.data.old").read_text(), "first")
        self.assertEqual((self.folder / "perf.data.old.2").read_bytes(), second)
        self.assertEqual(path.stat().st_mode & 0o777, 0o600)

    def assertStillOpens(self):
        self.assertEqual(self.report()["events"][0]["name"], "cpu-clock")
        self.assertIn("was never finished", self.report()["notes"][0])
        self.assertIn("heavy", self.selves())
        if shutil.which("perf"):
            self.assertIn("heavy", run("perf", "report", "--stdio", cwd=self.folder))

    def test_it_opens_after_sigkill(self):
        target = self.start([self.split, "1000000000"])
        recorder = self.begin(*CLOCK, "-p", target.pid)
        self.await_size(20_000)
        recorder.kill()
        recorder.wait()
        self.assertStillOpens()

    def test_when_there_is_no_room_it_opens_and_the_command_finishes(self):
        result = self.hwcount("record", *CLOCK, "sh", "-c", f"{self.split}; echo done",
                              preexec_fn=limit(resource.RLIMIT_FSIZE, 20_001))
        self.assertFails(result, 125, "File too large")
        self.assertEqual(result.stdout, "done\n")
        self.assertStillOpens()


class Cache(RecordCase):
    def setUp(self):
        super().setUp()
        self.cache = self.folder / "hwcount/binaries"
        self.env = {**os.environ, "XDG_CACHE_HOME": str(self.folder)}

    def record_unshared(self, script, **variables):
        if subprocess.run(["unshare", "-rmpf", "true"], check=False).returncode:
            self.skipTest("this user may not make namespaces")
        command = "unshare", "-rmpf", "sh", "-c", script
        return self.record(*CLOCK, *command, env={**self.env, **variables})

    def record_in_container(self, program, **variables):
        (self.folder / "inside").mkdir(exist_ok=True)
        script = f"mount -t tmpfs none inside && cp {program} inside/app && inside/app; sleep 0.2"
        return self.record_unshared(script, **variables)

    def test_jit_names_outlast_a_container(self):
        shutil.copy(self.build("stacks", "-ldl", source="stacks.c").path, self.folder)
        self.record_unshared("mount -t tmpfs none /tmp && exec ./stacks compile")
        self.assertEqual(next(iter(self.selves(env=self.env))), "compiled")

    def test_names_outlast_a_container(self):
        for program in self.split, self.build("no-id", "-Wl,--build-id=none").path:
            self.record_in_container(program)
            self.assertIn("heavy", self.selves(env=self.env))
            self.assertIn("/* spins */", self.output("annotate", "heavy", env=self.env))
        self.assertEqual(len(list(self.cache.iterdir())), 2)

    def test_the_limit_drops_the_oldest_and_refuses_the_oversized(self):
        self.cache.mkdir(parents=True)
        (self.cache / "old").write_bytes(bytes(2**20))
        self.record_in_container(self.split, HWCOUNT_CACHE_MB="1")
        (kept,) = self.cache.iterdir()
        self.assertEqual(kept.read_bytes(), self.split.read_bytes())
        kept.unlink()
        self.assertIn("cannot keep", self.record_in_container(self.split, HWCOUNT_CACHE_MB="0"))

    def test_names_outlast_a_binary_that_the_command_takes_away(self):
        for ending in "rm app", "mv app other", "sleep 0.7; rm app":
            with self.subTest(ending):
                script = f"cp {self.split} app; ./app 500000; {ending}; /bin/true"
                self.record(*CLOCK, "sh", "-c", script, env=self.env)
                self.assertIn("heavy", self.selves(env=self.env))
                shutil.rmtree(self.cache)

    def test_a_binary_that_was_overwritten_is_not_kept(self):
        for option in "-Wl,--build-id", "-Wl,--build-id=none":
            ran, later = self.build("ran", option).path, self.build("later", option, "-Dheavy=wrong").path
            script = f"cp {ran} app; ./app 500000; cp {later} app; rm app"
            self.record(*CLOCK, "sh", "-c", script, env=self.env)
            self.assertNotIn("wrong", self.selves(env=self.env))
            self.assertEqual(list(self.cache.glob("*")), [])

    def test_a_jit_map_from_before_the_command_is_not_used(self):
        stacks = self.build("stacks", "-ldl", source="stacks.c").path
        result = self.hwcount("record", *CLOCK, "sh", "-c", f"echo $$; exec {stacks} compile")
        path = Path(f"/tmp/perf-{result.stdout.strip()}.map")
        self.addCleanup(path.unlink)
        self.assertIn("compiled", self.selves())
        os.utime(path, (0, time.time() - 60))
        self.assertNotIn("compiled", self.selves())
        self.assertIn("older than the process", " ".join(self.report()["notes"]))

    def test_a_deleted_binary_is_kept_before_the_end(self):
        script = f"cp {self.split} app; ./app 500000; rm app; exec {self.split} 1000000000"
        recorder = self.begin(*CLOCK, "sh", "-c", script, env=self.env, start_new_session=True)
        self.addCleanup(os.killpg, recorder.pid, signal.SIGKILL)
        self.await_size(1, self.cache / self.build("split").build_id.hex())


@unittest.skipIf(SANITIZED, "sanitizers need descriptors of their own")
class Descriptors(RecordCase):
    """The recorder has room for about 20 binaries, and the command runs 60."""

    def record_copies(self, script):
        for number in range(60):
            shutil.copy(self.split, self.folder / f"app{number}")
        most = 32 + 5 * os.cpu_count()
        return self.record(*CLOCK, "sh", "-c", script, preexec_fn=limit(resource.RLIMIT_NOFILE, most))

    def test_binaries_that_have_ended_make_room(self):
        summary = self.record_copies("for app in ./app*; do $app 50000; done")
        self.assertNotIn("ulimit", summary)
        self.assertGreater(figure(summary, "of the stacks are complete"), 95)
        rows = self.report()["rows"]
        self.assertEqual(len({row["module"] for row in rows if row["name"] == "work"}), 60)

    def test_too_many_at_once_is_said(self):
        script = 'for app in ./app*; do $app 9000000000 & all="$all $!"; done; sleep 0.5; kill $all'
        self.assertIn("Fix: raise ulimit -n", self.record_copies(script))


if __name__ == "__main__":
    unittest.main()
