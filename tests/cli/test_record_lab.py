"""Overflows of real counters, whole CPUs, cgroups and kernel frames. One guest runs them all."""

import re
import unittest

from recordings import needs_profiler
from support import Case, in_lab

SCRIPT = """
record() {
    name=$1; shift
    hwcount record -o /tmp/$name "$@" 2>/out/$name.summary
    hwcount report -i /tmp/$name --format folded >/out/$name
    hwcount report -i /tmp/$name --by thread >/out/$name.threads
}
record default $subject spin 5000000
record period -e cycles -c 100000 $subject spin 5000000
hwcount annotate -i /tmp/period >/out/period.annotated
record kernel -e cycles:uk -c 100000 $subject touch 2000
record tracepoint -e syscalls:sys_enter_exit_group -c 1 sh -c "$subject; $subject; exit"
$subject name before spin 100000000000 & sleep 0.1
record all -a -F 1000 sleep 0.1
record cpu -C 0 -F 1000 sleep 0.1
cd /sys/fs/cgroup && mkdir a && echo +pids >cgroup.subtree_control
record cgroup -G a -F 1000 sh -c "echo 0 >a/cgroup.procs; exec $subject name inside spin 30000000"
kill $!
cp $subject /tmp/nobodys && chown nobody /tmp/nobodys && chmod 4755 /tmp/nobodys
record setuid -a -F 1000 /tmp/nobodys thread 1 spin 1 sleep 20 spin 30000000
su nobody -c "hwcount record -a -o /tmp/denied true 2>/out/denied"
mkdir /tmp/small && mount -t tmpfs -o size=16k none /tmp/small
hwcount record -o /tmp/small/data -c 20000 $subject spin 5000000 2>/out/full.summary
hwcount report -i /tmp/small/data --format folded >/out/full
echo 100 >/proc/sys/kernel/perf_event_max_sample_rate
record throttled -c 100000 $subject spin 20000000
"""


@needs_profiler
class Lab(Case):
    @classmethod
    def setUpClass(cls):
        cls.files = in_lab(SCRIPT)

    def share(self, name, pattern):
        rows = [line.rpartition(" ") for line in self.files[name].splitlines()]
        self.assertTrue(rows, self.files[name + ".summary"])
        matching = sum(int(count) for stack, _, count in rows if re.search(pattern, stack))
        return matching / sum(int(count) for _, _, count in rows)

    def test_the_default_is_cycles_and_skid_is_admitted(self):
        self.assertRegex(self.files["default.summary"], "samples of cycles.*may skid")
        self.assertGreater(self.share("default", "_start;.*main;.*spin"), 0.8)

    def test_samples_are_the_count_over_the_period(self):
        """A turn of the loop takes 4 cycles."""
        samples = re.search(r"(\d+)  samples of cycles", self.files["period.summary"])
        self.assertBetween(int(samples[1]), 200, 202)
        self.assertRegex(self.files["period.threads"], f"{samples[1]} samples of cycles.*may skid")
        self.assertRegex(self.files["period.annotated"], r"(?s)spin.*%.*\bsubs?\b")

    def test_kernel_frames_follow_the_users(self):
        self.assertGreater(self.share("kernel", "_start;.*main;.*touch.*;handle_mm_fault"), 0.3)

    def test_a_tracepoint_is_sampled_at_each_hit(self):
        self.assertIn(" 3  samples of syscalls:", self.files["tracepoint.summary"])
        self.assertNotIn("skid", self.files["tracepoint.threads"])

    def test_cpus_have_what_ran_before(self):
        for name in "all", "cpu":
            self.assertGreater(self.share(name, "^_start;.*spin"), 0.5)
            self.assertIn("before", self.files[name + ".threads"])

    def test_a_setuid_program_outlives_its_first_helper_thread(self):
        self.assertGreater(self.share("setuid", "^_start;.*spin"), 0.8)

    def test_a_cgroup_has_its_own_tasks(self):
        self.assertGreater(self.share("cgroup", "^_start;.*spin"), 0.8)
        self.assertIn("inside", self.files["cgroup.threads"])
        self.assertNotIn("before", self.files["cgroup.threads"])

    def test_trouble_is_shown(self):
        self.assertIn("perf_event_paranoid=0", self.files["denied"])
        self.assertIn("throttled", self.files["throttled.summary"])
        self.assertIn("No space left", self.files["full.summary"])
        self.assertGreater(self.share("full", "spin"), 0.5)


if __name__ == "__main__":
    unittest.main()
