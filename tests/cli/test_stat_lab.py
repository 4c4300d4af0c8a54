"""`stat` on the lab's PMU. One guest runs every command."""

import unittest

from support import LabCase, by_name, counts

SCRIPT = """
sysctl -qw kernel.randomize_va_space=0
report() { name=$1; shift; hwcount stat --json -o /out/$name "$@"; }
ten=$(for i in 1 2 3 4 5 6 7 8 9 10; do printf instructions,; done)
report small -e instructions,cycles $subject spin 10000000
report large -e instructions,cycles $subject spin 30000000
report family -e instructions $subject thread 1 spin 1000000 fork 1 spin 2000000
report threads --per-thread -e instructions $subject thread 2 name a spin 1000000
report shared -e $ten $subject spin 100000000
report rerun --rerun -e $ten,faults $subject spin 1000000
report failed --rerun -e $ten $subject exit 1
report short -e $ten $subject spin 1
report default true
hwcount stat -e $ten $subject spin 10000000 2>/out/table
su nobody -c "hwcount stat --json -o /out/ordinary -e instructions $subject spin 10000000"
cp $subject /tmp/setuid && chmod u+s /tmp/setuid
su nobody -c "hwcount stat --json -o /out/setuid -e instructions /tmp/setuid spin 1"
su nobody -c "hwcount stat --json -o /out/partly -e instructions sh -c '/tmp/setuid spin 20000000; true'"
sysctl -qw kernel.perf_event_paranoid=3
su nobody -c "hwcount stat --json -o /out/denied $subject touch 2000 nap 50 burn 20"
su nobody -c "hwcount stat -e task-clock true 2>/out/refusal"
"""


class Lab(LabCase):
    script, options = SCRIPT, ("--shift", "1")

    def test_the_loop_gives_4n(self):
        small, large = self.report("small"), self.report("large")
        self.assertEqual(counts(large)[0] - counts(small)[0], 80_000_000)
        self.assertAlmostEqual(by_name(large["metrics"])["ipc"]["value"], 0.5, places=3)

    def test_the_same_number_without_root(self):
        # The loader's work depends on the environment.
        self.assertAlmostEqual(*(counts(self.report(n))[0] for n in ("ordinary", "small")), delta=9000)

    def test_threads_and_children(self):
        self.assertBetween(counts(self.report("family"))[0], 12_000_000, 12_300_000)
        thread = by_name(self.report("threads")["threads"])["a"]
        self.assertBetween(counts(thread)[0], 4_000_000, 4_005_000)

    def test_ten_events_take_turns(self):
        for event in self.report("shared")["events"]:
            self.assertEqual(event["status"], "estimated")
            self.assertAlmostEqual(event["count"], 400_000_000, delta=2_000_000)
            self.assertAlmostEqual(event["coverage"], 0.5, delta=0.05)
        self.assertRegex(self.files["table"], r"~\d\d,\d{3},\d{3} .* estimated, \d\d\.\d% coverage")

    def test_a_run_too_short_for_every_turn(self):
        events = self.report("short")["events"]
        self.assertTrue(all(each["count"] != 0 for each in events))
        self.assertNotEqual(events[-1]["status"], "counted")

    def test_rerun_counts_each_event_exactly(self):
        report = self.report("rerun")
        self.assertEqual({event["status"] for event in report["events"]}, {"counted"})
        self.assertEqual(len(set(counts(report)[:10])), 1)
        self.assertEqual(counts(self.report("failed"))[6:], [None] * 4)

    def test_default_events(self):
        self.assertGreater(by_name(self.report("default")["events"])["cycles"]["count"], 0)

    def test_a_setuid_command_has_no_count(self):
        [event] = self.report("setuid")["events"]
        self.assertIsNone(event["count"])
        self.assertIn("setuid", event["reason"])
        [event] = self.report("partly")["events"]
        self.assertEqual(event["status"], "estimated")
        self.assertLess(event["coverage"], 0.1)

    def test_where_nothing_opens_rusage_stands_in(self):
        events = by_name(self.report("denied")["events"])
        for name, least in (("task-clock", 20e6), ("page-faults", 2000), ("context-switches", 50)):
            self.assertEqual(events[name]["source"], "rusage")
            self.assertBetween(events[name]["count"], least, 3 * least)
        self.assertIn("perf_event_paranoid=2", events["cycles"]["reason"])
        self.assertIn("perf_event_paranoid is 3", self.files["refusal"])


if __name__ == "__main__":
    unittest.main()
