"""Cgroups, CPU hotplug and uncore events in the lab. One guest runs every command."""

import unittest

from exposition import Samples
from support import LabCase, by_name, counts, strict_json

SCRIPT = """
report() { name=$1; shift; hwcount stat --json -o /out/$name "$@"; }
inside() { echo "(echo 0 >$1/cgroup.procs; exec $subject touch 3000); $subject touch 9000"; }
cd /sys/fs/cgroup
mkdir -p a/b idle
hwcount stat -G a true 2>/out/uncontrolled
echo +pids >cgroup.subtree_control
report nested -G a,/a/b,$PWD/idle -e faults,instructions sh -c "$(inside a/b)"
naps="echo 0 >a/b/cgroup.procs; exec $subject nap 20"
report lone -G a/b -e instructions,faults sh -c "$naps"
report pair -G a/b -e instructions,cycles,faults sh -c "$naps"
four=$(seq 4 | sed "s|.*|instructions/name=i&/u|" | paste -s -d,)
spin="echo 0 >a/b/cgroup.procs; exec $subject spin 30000000"
report alone -G a/b -e $four sh -c "$spin"
report crowded -G a,a/b -e $four sh -c "$spin"
report turns -G a/b -e $four,$four sh -c "$spin"
(sleep 1; rmdir idle) & report removed -G idle -e faults
wait
mkdir /tmp/v1 && rmdir a/b a && sleep 1 && mount -t cgroup -o perf_event none /tmp/v1 && mkdir /tmp/v1/c
report first -G c -e faults sh -c "$(inside /tmp/v1/c)"

cpu=/sys/devices/system/cpu/cpu1/online
report hotplug -a --per-cpu -I 500 -e cpu-clock,cycles,instructions \\
    sh -c "sleep 0.7; echo 0 >$cpu; sleep 1.5; echo 1 >$cpu; sleep 1.6"
inside_c() { taskset $1 sh -c "echo 0 >/tmp/v1/c/cgroup.procs; exec $subject touch 3000"; }
hwcount stat -G /c -C 0,1 -I 100 --prometheus -o /out/followed -e faults & stat=$!
sleep 0.3; echo 0 >$cpu; sleep 0.3; inside_c 1; sleep 0.3
echo 1 >$cpu; sleep 0.5; inside_c 2; sleep 0.3; kill $stat; wait
report modes -a -e {cycles}:u,instructions -M ipc true
su nobody -c "hwcount stat -a true 2>/out/denied"

# Two memory controllers, which are really the cycle counter.
pmus=sys/bus/event_source/devices
mkdir -p /tmp/m/sys/devices/system/cpu && echo 0-1 >/tmp/m/sys/devices/system/cpu/online
for box in 0 1; do
    mkdir -p /tmp/m/$pmus/uncore_imc_$box/events && cd /tmp/m/$pmus/uncore_imc_$box
    cat /$pmus/armv8*/type >type && echo $box >cpumask
    for event in events/cas_count_read events/cas_count_write; do
        echo config=0x11 >$event && echo 6.103515625e-5 >$event.scale && echo MiB >$event.unit
    done
done
HWCOUNT_SYSROOT=/tmp/m report memory -M memory sleep 1
"""


class Lab(LabCase):
    script, options = SCRIPT, ("--cpus", "2")

    def test_cgroups_count_their_own_tasks_once(self):
        report = self.report("nested")
        outer, inner, idle = map(counts, report["cgroups"])
        self.assertBetween(inner[0], 3000, 3500)
        self.assertEqual((outer[0], counts(report), idle), (inner[0], outer, [0, 0]))
        self.assertBetween(counts(self.report("first"))[0], 3000, 3500)

    def test_a_cgroups_switches_are_not_taken_for_lost_time(self):
        for name in "lone", "pair":
            self.assertEqual({event["status"] for event in self.report(name)["events"]}, {"counted"}, name)

    def test_a_cgroup_is_scaled_for_its_turns_and_for_others(self):
        exact = counts(self.report("alone"))[0]
        crowded = [cgroup["events"][0] for cgroup in self.report("crowded")["cgroups"]]
        for event in crowded + self.report("turns")["events"]:
            self.assertEqual(event["status"], "estimated")
            self.assertAlmostEqual(event["count"] / exact, 1, delta=0.1)

    def test_a_followed_cgroup_outlasts_a_cpu_that_was_named(self):
        self.assertBetween(Samples(self.files["followed"]).one("cgroup_events_total"), 6000, 7000)

    def test_one_mode_of_an_event_is_no_input_to_a_metric_of_all(self):
        report = self.report("modes")
        self.assertEqual([event["mode"] for event in report["events"]], ["user", "all", "all"])
        _, instructions, cycles = counts(report)
        self.assertEqual(by_name(report["metrics"])["ipc"]["value"], instructions / cycles)

    def test_counting_ends_with_the_cgroup(self):
        self.assertBetween(self.report("removed")["elapsed_ns"], 0.5e9, 2e9)

    def test_refusals_give_the_fix(self):
        self.assertIn("perf_event_paranoid=0", self.files["denied"])
        self.assertRegex(self.files["uncontrolled"], "subtree_control|hwcount stat: cgroup a")

    def test_a_cpu_that_goes_and_comes_is_doubted_and_then_counted_again(self):
        reports = [strict_json(line) for line in self.files["hotplug"].splitlines()]
        statuses = [report["events"][0]["status"] for report in reports]
        for index, cpus in (0, 2), (3, 1), (6, 2):
            self.assertEqual(statuses[index], "counted")
            self.assertAlmostEqual(counts(reports[index])[0] / 5e8, cpus, delta=0.05)
        self.assertEqual({statuses[1], statuses[4], statuses[-1]}, {"estimated"})
        self.assertEqual(reports[4]["cpus"][1]["events"][0]["status"], "estimated")
        self.assertEqual(sum(counts(report)[1] for report in reports[:-1]), counts(reports[-1])[1])

    def test_memory_bandwidth_sums_the_controllers(self):
        metrics = by_name(self.report("memory")["metrics"])
        self.assertAlmostEqual(metrics["memory_read_bandwidth"]["value"], 2 * 64, delta=2)


if __name__ == "__main__":
    unittest.main()
