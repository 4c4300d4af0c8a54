"""Regions under `stat` on the lab's PMU. One guest runs every command."""

import unittest

from support import LabCase, by_name, by_path, counts

SCRIPT = """
report() { name=$1; shift; hwcount stat --json -o /out/$name "$@"; }
six=instructions,instructions,instructions,instructions,instructions,instructions
work="spin 1000000 begin a spin 20000000 end a"
report two -e instructions,cycles $marked $work
report six -e $six $marked thread 4 $work $work spin 5000000
report killed -e $six $marked $work raise 9
report rerun --rerun -e $six,$six,faults $marked $work
su nobody -c "hwcount stat --json -o /out/ordinary -e instructions $marked $work"
report plain -e instructions ${marked%/*}/plain
su nobody -c "hwcount stat --json -o /out/locked -e instructions $marked lock - $work"
sysctl -qw kernel.perf_event_paranoid=3
su nobody -c "hwcount stat --json -o /out/denied $marked $work"
"""

# The steps around the loop are the program's own.
LOOP = (80_000_000, 80_002_000)


class Lab(LabCase):
    script, options = SCRIPT, ("--shift", "1")

    def assertLoops(self, events, calls=1):
        for event in events:
            self.assertEqual(event["status"], "counted")
            self.assertBetween(event["count"] // calls, *LOOP)

    def test_with_room_for_both_all_is_counted(self):
        report = self.report("two")
        [region] = report["regions"]
        self.assertLoops(region["events"][:1])
        self.assertGreater(region["events"][0]["raw"], region["events"][0]["count"])
        self.assertAlmostEqual(by_name(region["metrics"])["ipc"]["value"], 0.5, places=3)
        self.assertEqual({event["status"] for event in report["events"]}, {"counted"})
        self.assertLoops(self.report("ordinary")["regions"][0]["events"])

    def test_with_room_for_one_the_totals_are_pieced_together(self):
        report = self.report("six")
        self.assertLoops(by_path(report)["a"]["events"], calls=2)
        for event in report["events"]:
            self.assertEqual(event["status"], "estimated")
            # The loops take 188 million. Scaling adds about 1%, by an amount that varies.
            self.assertBetween(event["count"], 188_000_000, 188_000_000 * 1.02)

    def test_after_a_kill_such_totals_have_no_count(self):
        report = self.report("killed")
        self.assertLoops(report["regions"][0]["events"])
        self.assertEqual(counts(report), [None] * 6)

    def test_rerun_counts_each_turn_and_each_call_once(self):
        [region] = self.report("rerun")["regions"]
        self.assertEqual(region["calls"], 1)
        self.assertLoops(region["events"][:12])

    def test_the_first_region_of_a_plain_build_is_right(self):
        self.assertBetween(counts(self.report("plain")["regions"][0])[0], 3980, 4020)

    def test_an_ordinary_user_may_lock_all_memory(self):
        report = self.report("locked")
        self.assertEqual(report["exit_code"], 0)
        self.assertLoops(by_path(report)["a"]["events"])

    def test_where_nothing_opens_there_is_still_wall_time(self):
        [region] = self.report("denied")["regions"]
        self.assertAlmostEqual(region["wall_ns"]["count"], 160e6, delta=5e6)
        self.assertIn("perf_event_paranoid", region["events"][0]["reason"])


if __name__ == "__main__":
    unittest.main()
