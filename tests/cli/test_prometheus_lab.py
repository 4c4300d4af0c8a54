"""stat --prometheus in the lab: counters that take turns, CPUs, and cgroups that come and go."""

import unittest

from exposition import PROMTOOL, Samples, promtool_complaints, steps_backwards
from support import LabCase

SCRIPT = r"""
cd /sys/fs/cgroup
# New cgroups get their implicit perf_event only once some controller has been switched on.
echo +pids >cgroup.subtree_control
inside() { (echo 0 >"$1/cgroup.procs" && shift && exec "$@"); }
save() { sleep 0.25; cp /tmp/groups.prom "/out/$1"; }
usage() { echo "$(ls /proc/$stat/fd | wc -l) $(awk '/RssAnon/ { print $2 }' /proc/$stat/status)"; }

pmu=$(basename /sys/bus/event_source/devices/armv8*)
many=$(seq 12 | sed "s|.*|$pmu/event=8,name=i&/|" | paste -s -d,)
hwcount stat -I 3 --prometheus -o - -e "$many" $subject spin 100000000 >/out/turns
hwcount stat --prometheus -o /out/exact -e instructions $subject spin 100000000
hwcount stat -a --per-cpu -I 20 --prometheus -o /out/cpus -e instructions,cpu-clock \
    $subject spin 20000000

mkdir jobs jobs/old other
# The allocator's caches take long to fill, which would look like growth.
GLIBC_TUNABLES=glibc.malloc.tcache_count=0 hwcount stat -I 100 --prometheus -o /tmp/groups.prom -e instructions:u \
    -G 'jobs/*, /jobs/old,late' 2>/out/said &
stat=$!
save start
inside jobs/old $subject spin 10000000
inside other $subject spin 10000000
mkdir 'jobs/a\x2d"b' late
save born
inside 'jobs/a\x2d"b' $subject spin 20000000
save worked
rmdir jobs/old && mkdir jobs/old
save restarted
inside jobs/old $subject spin 10000000
rmdir 'jobs/a\x2d"b' late
save gone
for round in $(seq 20); do
    mkdir $(seq 20 | sed "s|^|jobs/$round-|")
    sleep 0.15
    rmdir jobs/$round-*
    case $round in 5 | 20) sleep 0.3; usage >>/out/usage ;; esac
done
save end
kill $stat; wait
"""


class Lab(LabCase):
    script = SCRIPT

    def cgroups(self, name):
        return Samples(self.files[name]).by("cgroup", "cgroup_events_total")

    def test_estimates_never_fall_and_end_near_the_truth(self):
        heading = "# HELP hwcount_intervals_total"
        files = [Samples(text) for text in self.files["turns"].split(heading)[1:]]
        self.assertEqual(steps_backwards(files), [])
        shares = {share for file in files for share in file.by("event", "coverage_ratio").values()}
        self.assertTrue(0 in shares and any(0 < share < 1 for share in shares), shares)
        for file in files[:-1]:
            self.assertEqual(
                set(file.by("event", "events_total")) - {
                    event for event, share in file.by("event", "coverage_ratio").items() if share},
                set())
        exact = Samples(self.files["exact"]).one("events_total")
        estimates = files[-1].by("event", "events_total")
        self.assertEqual(len(estimates), 12)
        for estimate in estimates.values():
            self.assertBetween(estimate / exact, 0.9, 1.1)

    def test_cpus(self):
        samples = Samples(self.files["cpus"])
        total = samples.one("events_total", event="instructions")
        self.assertGreater(total, 20000000)
        self.assertEqual(samples.by("cpu", "cpu_events_total", event="instructions", socket="0"),
                         {"0": total})

    def test_cgroups_come_and_go(self):
        odd = '/jobs/a\\x2d"b'
        self.assertEqual(self.cgroups("start"), {"/jobs/old": 0})
        self.assertRegex(self.files["said"], r"\A[^\n]*no cgroup matches \S*/late yet\n\Z")
        born = self.cgroups("born")
        once = born["/jobs/old"]
        self.assertEqual(born, {"/jobs/old": once, odd: 0, "/late": 0})
        self.assertBetween(once / Samples(self.files["exact"]).one("events_total"), 0.099, 0.11)
        self.assertBetween(self.cgroups("worked")[odd] / once, 1.95, 2.05)
        self.assertEqual(self.cgroups("restarted")["/jobs/old"], once)
        self.assertEqual(list(self.cgroups("gone")), ["/jobs/old"])
        self.assertBetween(self.cgroups("gone")["/jobs/old"] / once, 1.99, 2.01)

    def test_cgroups_that_have_gone_leave_nothing(self):
        early, late = (list(map(int, line.split())) for line in self.files["usage"].splitlines())
        self.assertEqual(late[0], early[0])
        self.assertLess(late[1] - early[1], 16)
        self.assertEqual(self.cgroups("end"), self.cgroups("gone"))

    @unittest.skipUnless(PROMTOOL, "promtool is not on PATH; ./dev test puts it there")
    def test_promtool_accepts_them(self):
        for name in ("cpus", "worked"):
            self.assertEqual(promtool_complaints(self.files[name]), "")


if __name__ == "__main__":
    unittest.main()
