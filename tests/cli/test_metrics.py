"""`stat -M` on this machine, with formulas over software events."""

import os
import unittest

from support import (MARKED, Case, by_name, by_path, csv_rows, hwcount, needs_counting, needs_valgrind,
                     strict_json, subject)

FILE = """group paging
metric fault_rate Faults in a second
    formula 1e9 * page-faults / wall
    unit per second
metric doubled
    formula no-such-event
    formula 2 * fault_count
metric minor_share
    formula minor-faults / page-faults
    share of faults
group other
metric fault_count
    formula "page-faults:u"
"""


@needs_counting
class Metrics(Case):
    def setUp(self):
        super().setUp()
        self.files = self.folder / "hwcount/metrics"
        self.files.mkdir(parents=True)
        (self.files / "mine.txt").write_text(FILE)
        self.env = {**os.environ, "XDG_DATA_HOME": str(self.folder)}

    def assertConsistent(self, counts, wall_ns):
        metrics, faults = by_name(counts["metrics"]), by_name(counts["events"])
        self.assertEqual(metrics["doubled"]["value"], 2 * faults["page-faults:u"]["count"])
        self.assertAlmostEqual(metrics["fault_rate"]["value"], 1e9 * faults["page-faults"]["count"] / wall_ns, 3)

    def test_totals_threads_and_intervals(self):
        command = subject("thread 1 touch 300 touch 500 sleep 50")
        reports = self.reports("-M", " Paging, ", "-I", "20", "--per-thread", *command, env=self.env)
        self.assertGreater(len(reports), 2)
        for report in reports:
            for counts in (report, *report["threads"]):
                self.assertConsistent(counts, report["elapsed_ns"])
        self.assertGreater(by_name(reports[-1]["metrics"])["doubled"]["value"], 1600)

    def test_regions(self):
        command = ["-M", "paging", MARKED, *"begin a touch 100 end a begin b end b loop 1 begin b end b".split()]
        region = by_path(self.stat(*command, env=self.env))["a"]
        self.assertConsistent(region, region["wall_ns"]["count"])
        self.assertRegex(hwcount("stat", *command, env=self.env).stderr, r"p99 +fault_rate +doubled +minor_share\n")

    def test_events_of_e_come_first_and_are_not_counted_twice(self):
        report = self.stat("-e", "task-clock,page-faults", "-M", "minor_share", "true", env=self.env)
        self.assertEqual(list(by_name(report["events"])), ["task-clock", "page-faults", "minor-faults"])
        self.assertEqual(list(by_name(report["metrics"])), ["cpus_utilized", "minor_share"])

    def test_an_event_of_e_that_only_has_the_name_is_no_input(self):
        for events in "{page-faults}:k", "dummy/name=page-faults/":
            report = self.stat("-e", events, "--allow-missing", "-M", "minor_share", "true", env=self.env)
            _, minor, faults = report["events"]
            self.assertEqual((faults["name"], faults["mode"]), ("page-faults", "user"))
            self.assertEqual(by_name(report["metrics"])["minor_share"]["value"], minor["count"] / faults["count"])

    def test_csv_has_the_unit(self):
        row = by_name(csv_rows("-M", "fault_rate", "true", env=self.env))["fault_rate"]
        self.assertEqual((row["kind"], row["unit"]), ("metric", "per second"))

    def test_a_file_from_windows_replaces_a_built_in_metric(self):
        path = self.folder / "own"
        path.write_bytes(b"\xef\xbb\xbfMETRIC\tIPC\r\tFormula\xc2\xa0 7 + 0 * faults  # why\r\n")
        report = self.stat("-M", "ipc", "true", env={**self.env, "HWCOUNT_METRIC_PATH": str(path)})
        self.assertEqual([metric["value"] for metric in report["metrics"]], [7])

    def test_a_broken_file_is_named_and_harms_no_other(self):
        (self.files / "bad.txt").write_text("metric a\nformula (1\n")
        (self.files / "big.txt").write_text("#" * (2**20 + 1))
        result = hwcount("stat", "-M", "fault_count", "true", env=self.env)
        self.assertFails(result, 0, "bad.txt:2: expected ')'")
        self.assertIn("big.txt: it is larger than 1 MiB", result.stderr)

    def test_mistakes_stop_the_run(self):
        chain = "".join(f"metric m{i}\nformula m{i + 1} + m{i + 1}\n" for i in range(25))
        (self.files / "odd.txt").write_text(
            "metric a\nformula b\nmetric b\nformula a\nmetric typo\nformula page-fautls\n"
            f"metric two\nformula 'cs,cs'\n{chain}metric m25\nformula cs\n")
        for name, part in (("pagin", "did you mean paging"), (",", "needs a metric"), ("a", "in a circle"),
                           ("typo", "did you mean page-faults"), ("two", "not a single event"),
                           ("m0", "more than 1024")):
            result = hwcount("stat", "-M", name, "echo", "ran", env=self.env)
            self.assertFails(result, 125, part)
            self.assertEqual(result.stdout, "")
        metric = by_name(self.stat("-M", "typo", "--allow-missing", "true", env=self.env)["metrics"])["typo"]
        self.assertEqual((metric["value"], metric["status"]), (None, "unavailable"))

    def test_list_shows_them(self):
        metrics = by_name(strict_json(hwcount("list", "--json", "paging", env=self.env).stdout)["metrics"])
        self.assertEqual(list(metrics), ["fault_rate", "doubled", "minor_share"])
        self.assertEqual((metrics["doubled"]["available"], metrics["doubled"]["formula"]), (True, "2 * fault_count"))
        self.assertRegex(hwcount("list", "metrics", env=self.env).stdout, r"\n  topdown +topdown_\w+ ")

    @needs_valgrind
    def test_simulation_gives_what_it_has_the_inputs_for(self):
        report = self.stat("--simulate", "-M", "branch,cache", "true")
        metrics, events = by_name(report["metrics"]), by_name(report["events"])
        self.assertEqual(metrics["l1d_miss_ratio"]["status"], "simulated")
        self.assertEqual(metrics["branch_miss_ratio"]["value"],
                         events["branch-misses"]["count"] / events["branches"]["count"])
        self.assertIsNone(metrics["l2_miss_ratio"]["value"])
        self.assertFails(hwcount("stat", "--simulate", "-M", "ipc", "true"), 125, "--simulate has only")


if __name__ == "__main__":
    unittest.main()
