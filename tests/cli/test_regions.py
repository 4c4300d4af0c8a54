"""Regions under `stat`."""

import os
import resource
import signal
import unittest

from support import HWCOUNT, MARKED, MS, SANITIZED, Case, by_name, by_path, counts, csv_rows
from support import hwcount, needs_counting, strict_json, subject

STRAY_FAULTS = 300 if SANITIZED else 30


def marked(steps):
    return [MARKED, *steps.split()]


def calls(report):
    return {path: region["calls"] for path, region in by_path(report).items()}


@needs_counting
class Regions(Case):
    def assertFaults(self, region, pages):
        self.assertBetween(counts(region)[0], pages, pages + STRAY_FAULTS)

    def test_the_documented_shape(self):
        steps = "loop 10 begin solve touch 99 begin inner touch 399 sleep 2 end inner end solve"
        report = self.stat("-e", "page-faults,task-clock", *marked(steps))
        solve, inner = report["regions"]
        self.assertEqual((inner["path"], inner["calls"]), (["solve", "inner"], 10))
        faults = inner["events"][0]
        self.assertEqual((faults["name"], faults["status"]), ("page-faults", "counted"))
        for key in ("min", "median", "p99", "max"):
            self.assertBetween(faults[key], 388, 412 + STRAY_FAULTS)
        self.assertFaults(solve, 5000)
        self.assertEqual(solve["events"][0]["self"], counts(solve)[0] - faults["count"])
        self.assertGreater(inner["wall_ns"]["min"], 2 * MS)
        self.assertLess(by_name(inner["metrics"])["cpus_utilized"]["value"], 1)
        self.assertGreater(by_name(report["region_costs"])["wall"]["pair"], 0)

    def test_a_program_without_regions_has_none(self):
        self.assertEqual(self.stat(*subject("begin a end a"))["regions"], [])
        self.assertNotIn("region", hwcount("stat", *subject("spin 1")).stderr.split("\n", 2)[2])

    def test_default_events_leave_out_page_faults(self):
        [region] = self.stat(*marked("begin a nap 5 end a"))["regions"]
        self.assertNotIn("page-faults", by_name(region["events"]))
        self.assertGreaterEqual(by_name(region["events"])["context-switches"]["count"], 5)

    def test_threads_and_children_that_exec_and_close_everything(self):
        work = "begin work touch 999 end work"
        steps = f"thread 3 {work} fork 3 {work} fork 5 close - exec - {work} {work}"
        program = marked(steps)
        # An exec takes all the steps that follow it, so that child works twice.
        report = self.stat("-e", "faults", "sh", "-c", '"$@"; "$@"', "sh", *program)
        self.assertEqual(calls(report), {"work": 10})
        self.assertBetween(counts(report["regions"][0])[0], 10000, 10000 + 10 * STRAY_FAULTS)

    def test_totals_survive_a_crash_and_a_kill(self):
        for number in (signal.SIGKILL, signal.SIGFPE if not SANITIZED else signal.SIGTERM):
            steps = marked(f"begin main begin done touch 999 end done raise {int(number)}")
            report = self.stat("-e", "faults", *steps, status=128 + number, cwd=self.folder)
            self.assertEqual(calls(report), {"main": 0, "main/done": 1})
            self.assertFaults(by_path(report)["main/done"], 1000)
            [problem] = report["region_problems"]
            self.assertEqual((problem["kind"], problem["name"]), ("left-open", "main"))

    def test_each_thread_and_the_imbalance(self):
        steps = "thread 4 name slow begin w sleep 300 end w thread 4 name fast begin w touch 999 end w"
        # LeakSanitizer fails in a process that is traced.
        environment = {**os.environ, "ASAN_OPTIONS": "detect_leaks=0"}
        report = self.stat("--per-thread", "-e", "faults", *marked(steps), env=environment)
        [region] = report["regions"]
        self.assertFaults(by_name(region["threads"])["fast"], 1000)
        self.assertBetween(region["imbalance"], 1.3, 2)
        self.assertRegex(hwcount("stat", "--per-thread", *marked(steps)).stderr, r"\| slow \d+ +1 ")

    @unittest.skipIf(SANITIZED, "a sanitizer needs descriptors of its own")
    def test_regions_with_and_without_counts_in_turn(self):
        script = 'for step in a:99 b:4 c:4 d:99; do (ulimit -n ${step#*:}; name=${step%:*}; '
        script += 'exec "$0" begin $name touch 499 end $name); done'
        regions = by_path(self.stat("-e", "faults", "sh", "-c", script, MARKED))
        for name in "ad":
            self.assertFaults(regions[name], 500)
            self.assertIsNone(regions[name]["events"][0]["reason"])
        for name in "bc":
            [event] = regions[name]["events"]
            self.assertEqual((event["count"], event["max"]), (None, None))
            self.assertIn("ulimit", event["reason"])

    def test_intervals_of_a_running_service(self):
        steps = marked("begin serve loop 100000 begin request sleep 1 end request")
        stat = self.start([HWCOUNT, "stat", "--json", "-I30", *steps])
        seen = 0
        while seen < 20:
            seen += calls(strict_json(stat.stderr.readline())).get("serve/request", 0)
        stat.terminate()
        *rest, total = map(strict_json, stat.stderr)
        seen += sum(calls(report).get("serve/request", 0) for report in rest)
        self.assertEqual(seen, calls(total)["serve/request"])

    def test_a_delay_and_repeats(self):
        steps = marked("begin early end early sleep 800 begin late end late")
        self.assertEqual(calls(self.stat("-D400", *steps)), {"late": 1})
        self.assertEqual(calls(self.stat("-r3", *marked("begin a end a"))), {"a": 1})

    def test_any_name_stays_text(self):
        name = b'=a/b\\,"\n\x1b[1m\xff'
        program = ["-e", "faults", MARKED, "begin", "x", "begin", name, "end", name, "end", "oops"]
        text = '=a/b\\,"\n\x1b[1m\ufffd'
        self.assertEqual(self.stat(*program)["regions"][1]["path"], ["x", text])
        rows = csv_rows(*program)
        self.assertEqual(rows[-1]["region"], "x/" + text.replace("\\", "\\\\").replace("/", "\\/"))
        problems = [(row["name"], row["region"]) for row in rows if row["kind"] == "problem"]
        self.assertEqual(problems, [("mismatched-end", "oops"), ("left-open", "x")])
        table = hwcount("stat", *program).stderr
        self.assertNotIn("\x1b", table)
        self.assertIn('an end matched no open region, and was ignored ("oops", 1 time)', table)

    def test_a_long_name_is_cut_between_characters(self):
        name = "a" + "\u20ac" * 30
        table = hwcount("stat", "-e", "faults", MARKED, "begin", name).stderr
        self.assertIn(name[:20] + "...", table)
        self.assertIn(f'("{name[:20]}", 1 time)', table)

    def test_a_stale_or_false_address_is_ignored(self):
        victim = self.folder / "victim"
        victim.write_text("x" * 10000)
        with open(victim, "r+", encoding="ascii") as file:
            for address in ("", "junk", "1:2:3", f"{os.getpid()}:{file.fileno()}:{'0' * 16}"):
                environment = {**os.environ, "HWCOUNT_REGIONS": address}
                result = hwcount("begin", "a", "end", "a", program=MARKED, env=environment)
                self.assertEqual((result.returncode, result.stderr), (0, ""))
        self.assertEqual(victim.read_text(), "x" * 10000)

    @unittest.skipIf(SANITIZED, "a sanitizer needs all the address space")
    def test_under_limits_on_memory_and_file_size(self):
        def limit():
            resource.setrlimit(resource.RLIMIT_AS, (200 << 20,) * 2)
            resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20,) * 2)

        self.assertEqual(calls(self.stat(*marked("begin a end a"), preexec_fn=limit)), {"a": 1})


if __name__ == "__main__":
    unittest.main()
