"""Reading recordings: hwcount's, perf's in each of its forms, and damaged ones."""

import os
import random
import re
import struct
import unittest
from collections import Counter

from recordings import (EXACT_IP, FEATURES_SIZE, HARDWARE, NO_USER_CHAIN, USER, ProfileCase, Recording,
                        line_of, needs, needs_profiler, record, run)
from support import PARANOID, by_name, needs_counting, strict_json


class SplitCase(ProfileCase):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.split = cls.build("split")

    def assertThreeToOne(self, *options, **settings):
        selves = self.selves(*options, **settings)
        self.assertBetween(selves["heavy"] / (selves["heavy"] + selves["light"]), 0.65, 0.85)

    def assertWholeStacks(self):
        stacks = {stack for stack in self.folded() if stack.endswith("heavy;spin")}
        self.assertEqual(len(stacks), 1)
        self.assertRegex(stacks.pop(), "^_start;.*;main;work;heavy;spin$")

    def assertFaultsOnOneLine(self):
        """A busy machine may lose samples."""
        report = self.report("--by", "line", "-e", "page-faults*")
        row = report["rows"][0]
        self.assertEqual(row["name"], f"split.c:{line_of('faults')}")
        self.assertBetween(row["self"], 2000 - report["lost"], 2000)


@needs_profiler
@needs_counting
class Ours(SplitCase):
    def test_time_and_faults_go_to_their_causes(self):
        self.output("record", "-e", "cpu-clock", "--", self.split.path)
        self.assertThreeToOne()
        self.assertWholeStacks()
        self.output("record", "-e", "page-faults", "-c", 1, "--", self.split.path, 0)
        self.assertFaultsOnOneLine()

    def test_cut_stacks_are_counted_as_record_counted_them(self):
        stacks = self.build("stacks", "-ldl", source="stacks.c").path
        summary = self.hwcount("record", "-e", "cpu-clock", stacks, "descend", 1000).stderr
        counts = re.findall(r"([\d,]+)  stacks (?:are cut|end early)", summary)
        incomplete = sum(int(count.replace(",", "")) for count in counts)
        self.assertRegex(self.hwcount("report").stderr, f"missing from {incomplete} stacks")


@needs_profiler
@needs_counting
@needs("perf")
class Perfs(SplitCase):
    def perf_record(self, options, *command, **settings):
        usual = "perf record -q -N --no-bpf-event -o perf.data".split()
        return run(*usual, *options.split(), "--", *(command or [self.split.path]), cwd=self.folder, **settings)

    def test_each_form_gives_the_samples_that_perf_finds(self):
        for options in "", "-g -z", "--call-graph dwarf,1024 -z", "-g -d --sample-cpu -W":
            with self.subTest(options):
                self.perf_record(f"-e cpu-clock:u {options}")
                theirs = Counter(run("perf", "script", "-G", "-F", "ip,sym", cwd=self.folder).split()[1::2])
                ours = self.selves()
                self.assertEqual([ours["heavy"], ours["light"]], [theirs["heavy"], theirs["light"]])
                self.assertEqual(sum(ours.values()), sum(theirs.values()))
                self.assertThreeToOne()

    def test_copies_of_the_stack_are_unwound(self):
        self.perf_record("-e cpu-clock:u -F 500 --call-graph dwarf")
        self.assertWholeStacks()

    def test_a_pipe(self):
        data = self.perf_record("-e cpu-clock:u -o -", text=False)
        report = strict_json(self.output("report", "--json", "-i", "-", input=data, text=False))
        self.assertEqual((report["events"][0]["name"], report["rows"][0]["name"]), ("cpu-clock:u", "heavy"))

    def test_several_events(self):
        self.perf_record("-e cpu-clock:u,page-faults/period=1/u")
        self.assertThreeToOne("-e", "cpu-clock")
        self.assertFaultsOnOneLine()

    def test_a_group_that_its_leader_samples(self):
        self.perf_record("-e {page-faults,minor-faults}:uS -c 10 --no-inherit", self.split.path, 0)
        for event in by_name(self.report()["rows"])["touch"]["events"]:
            self.assertBetween(event["self_count"], 1950, 2050)

    @unittest.skipIf(os.geteuid() != 0 and PARANOID > 1, "this user may not sample the kernel")
    def test_the_kernel(self):
        self.perf_record("-e cpu-clock:k -g", *"dd if=/dev/zero of=/dev/null bs=1M count=3000".split())
        self.assertEqual(self.report("--by", "module")["rows"][0]["name"], "[kernel]")
        report = self.report()
        self.assertGreater(by_name(report["rows"])["vfs_read"]["total"], report["samples"] / 2)

    def test_a_damaged_file_never_crashes_or_hangs(self):
        self.perf_record("-e cpu-clock:u,page-faults:u --call-graph dwarf,256 -F 200", self.split.path, 300_000)
        whole, chance = (self.folder / "perf.data").read_bytes(), random.Random(6)
        for attempt in range(40):
            data = bytearray(whole)
            for _ in range(chance.choice([1, 4, 30])):
                at = chance.randrange(chance.choice([500, len(data) - 8]))
                data[at : at + 2] = chance.choice([b"\0\0", b"\xff\xff", chance.randbytes(2)])
            self.save(data)
            result = self.hwcount("report", "--json", "--by", "module")
            self.assertIn(result.returncode, (0, 2), f"attempt {attempt}: {result.stderr}")
            if result.returncode == 0:
                report = strict_json(result.stdout)
                self.assertEqual(sum(row["self"] for row in report["rows"]), report["samples"])


@needs_profiler
class MadeUp(SplitCase):
    def recording(self, samples=100):
        recording = Recording()
        recording.load(self.split)
        recording.sample(self.split["heavy"], times=samples)
        return recording

    def assertPartial(self, data, samples, message):
        self.save(data)
        report = self.report()
        self.assertEqual((report["samples"], report["damaged"]), (samples, True))
        self.assertIn(message, report["notes"][0])
        self.assertIn(message, self.hwcount("report").stderr)

    def test_a_cut_file_gives_its_whole_records(self):
        whole, size = bytes(self.recording())[:-FEATURES_SIZE], len(self.recording(1).records[-1])
        for missing in 1, size - 4, size, 50 * size + 9:
            self.assertPartial(whole[:-missing], 100 - -(-missing // size), "is cut short")

    def test_a_file_whose_recorder_was_killed(self):
        data = bytearray(bytes(self.recording()))
        data[48:56] = bytes(8)
        self.assertPartial(data, 100, "was never finished")

    def test_corruption(self):
        for damage, samples, message in [
            (bytes(64), 100, "is corrupt"),
            (record(81, b"not zstd"), 100, "corrupt compressed data"),
            (record(9, struct.pack("=6Q", 1, 0, 0, 0, 1, 2**61)), 101, "1 corrupt samples"),
        ]:
            recording = self.recording()
            recording.records.append(damage)
            recording.sample(self.split["light"])
            self.assertPartial(recording, samples, message)

    def test_what_is_no_recording_is_refused(self):
        whole = bytes(self.recording())
        for data, message in [
            (b"", "is empty"),
            (b"#!/bin/sh\n" * 50, "not a perf.data file"),
            (whole[7::-1] + whole[8:], "other byte order"),
            (whole[:150], "header that is cut"),
        ]:
            self.save(data)
            self.assertFails(self.hwcount("report"), 2, message)

    def test_no_samples_is_no_error(self):
        self.save(self.recording(0))
        self.assertEqual(self.report()["rows"], [])
        for format in "text", "folded", "html":
            self.assertFails(self.hwcount("report", "--format", format), 0, "has no samples")

    def test_records_are_taken_in_order_of_time(self):
        """Another CPU's ring is emptied a round later, and holds the mapping that came between."""
        recording = self.recording(0)
        recording.sample(self.split["heavy"], time=1000)
        recording.sample(self.split["heavy"], time=3000, times=2)
        recording.end_round()
        recording.map("/gone/plugin.so", self.split.base, 1 << 24, time=2000)
        recording.end_round()
        self.save(recording)
        self.assertEqual(self.selves("--by", "module"), {"split": 1, "plugin.so": 2})

    def test_losses_are_counted_once(self):
        recording = self.recording()
        recording.add(2, struct.pack("=QQ", 1, 30))
        recording.records.append(record(13, struct.pack("=QIIQQ", 42, 0, 0, 0, 1)))
        self.save(recording)
        self.assertEqual(self.report()["lost"], 42)
        self.assertIn("42 samples were lost", self.hwcount("report").stderr)

    def test_precision_is_shown_for_hardware_events(self):
        recording = self.recording(1)
        self.save(recording)
        self.assertIsNone(self.report()["events"][0]["exact"])
        self.assertNotIn("skid", self.output("report"))
        recording.type = HARDWARE
        self.save(recording)
        self.assertIn("may skid", self.output("report"))
        recording.records.append(record(9, recording.records[-1][8:], USER | EXACT_IP) * 3)
        self.save(recording)
        self.assertEqual(self.report()["events"][0]["exact"], 3)
        for subcommand in "report", "annotate":
            self.assertIn("75.0% at the exact instruction", self.output(subcommand))

    def test_one_of_an_event_and_its_twin_is_shown(self):
        recording = Recording(0, 0)
        recording.type, recording.flags = HARDWARE, {1: NO_USER_CHAIN}
        recording.name_event(0, "cycles:u")
        recording.name_event(1, "cycles:u:P")
        recording.load(self.split)
        recording.sample(self.split["main"], self.split["heavy"])
        recording.sample(self.split["light"], event=1, misc=EXACT_IP)
        self.save(recording)
        self.assertIn("-e cycles:u:P has exact ones", self.output("report"))
        for choice in [], ["-e", "cycles"], ["-e", "cycles:u"]:
            self.assertEqual(self.selves(*choice), {"heavy": 1})
            self.assertIn("light in split", self.output("annotate", *choice))

    def test_the_deepest_stack_that_a_record_can_hold(self):
        recording = self.recording(0)
        recording.sample(*[self.split["work"]] * 8000)
        self.save(recording)
        self.assertEqual(self.folded(), {";".join(["work"] * 8000): 1})
        for shape in "--tree", "--callers":
            self.assertEqual(self.output("report", shape).count("work"), 8000)


if __name__ == "__main__":
    unittest.main()
