"""Known answers for each family of chips, from the command on the scripted kernel.

Events are given by the vendors' codes, so the data files are tested too.
"""

import os
import platform
import unittest

from support import BUILD, PARANOID, Case, by_name, hwcount, needs_counting, strict_json

PLAYED = str(BUILD / "tests/metrics/played-hwcount")
DEVICES = "sys/bus/event_source/devices"
RAW, ATOM, ARM = 4, 10, 8
CYCLES, INSTRUCTIONS, BRANCHES, BRANCH_MISSES = (0, 0), (0, 1), (0, 4), (0, 5)
BASICS = {CYCLES: 100, INSTRUCTIONS: 200}
PARTS = ["topdown_" + part for part in ("frontend", "backend", "bad_speculation", "retiring")]


def codes(pmu, rates):
    return {(pmu, code): rate for code, rate in rates.items()}


@needs_counting
class ChipCase(Case):
    def write(self, path, text):
        (self.folder / path).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / path).write_text(f"{text}\n")

    def x86(self, vendor, family, model, pmus=None):
        self.write("proc/cpuinfo", f"vendor_id : {vendor}\ncpu family : {family}\nmodel : {model}\nstepping : 1")
        for cpu, (name, number) in enumerate((pmus or {"cpu": RAW}).items()):
            self.write(f"{DEVICES}/{name}/type", number)
            if pmus:
                self.write(f"{DEVICES}/{name}/cpus", cpu)

    def intel(self, model, pmus=None):
        self.x86("GenuineIntel", 6, model, pmus)

    def arm(self, midr):
        self.write("sys/devices/system/cpu/cpu0/regs/identification/midr_el1", f"0x{midr:016x}")
        self.write(f"{DEVICES}/armv8_pmuv3_0/type", ARM)
        self.write(f"{DEVICES}/armv8_pmuv3_0/cpus", 0)

    def settings(self, rates, counters=8, ticks=(0,) * 12):
        self.write(f"{DEVICES}/software/type", 1)
        return {"program": PLAYED, "env": {
            **os.environ,
            "HWCOUNT_SYSROOT": str(self.folder),
            "XDG_DATA_HOME": str(self.folder),
            "PLAYED_COUNTERS": str(counters),
            "PLAYED_RATES": "".join(f" {kind:x}:{code:x}={rate}" for (kind, code), rate in rates.items()),
            "PLAYED_TICKS": " ".join(map(str, ticks)),
        }}

    def play(self, names, rates, *options, **script):
        self.report = self.stat("-M", names, *options, "true", **self.settings(rates, **script))
        return by_name(self.report["metrics"])

    def assertValues(self, metrics, status="counted", **expected):
        for name, value in expected.items():
            self.assertEqual(metrics[name]["status"], status, metrics[name])
            self.assertAlmostEqual(metrics[name]["value"], value, msg=name)

    def assertParts(self, metrics, shares, reading, status="counted"):
        self.assertValues(metrics, status, **dict(zip(PARTS, shares)))
        readings = [metric["reading"].split(":")[0] for metric in metrics.values() if "reading" in metric]
        self.assertEqual(readings, [reading])


class Amd(ChipCase):
    SLOTS = {0x76: 100, 0x1000001A0: 120, 0x100001EA0: 240, 0x1000060A0: 60, 0x7AA: 180, 0xC1: 150}

    def test_topdown_has_six_slots_on_zen4_and_eight_on_zen5(self):
        for family, model, slots in ((0x19, 0x11, 600), (0x1A, 0x02, 800)):
            self.x86("AuthenticAMD", family, model)
            metrics = self.play("topdown", codes(RAW, self.SLOTS), counters=6)
            self.assertParts(metrics, [n / slots for n in (120, 240, 30, 150)], "Back-end bound")
            self.assertValues(metrics, topdown_smt=60 / slots)

    def test_zen3_has_all_but_topdown_and_says_why(self):
        self.x86("AuthenticAMD", 0x19, 0x21)
        rates = {0x729: 80, 0xE860: 8, 0x1060: 1, 0xFF64: 10, 0x964: 5, 0x5E43: 4, 0x5C43: 1}
        rates = {**BASICS, **codes(RAW, {**rates, 0xF045: 2, 0xF85: 1, 0xF03: 50})}
        metrics = self.play("ipc,cache,tlb,flops", rates, counters=16)
        self.assertValues(metrics, ipc=2, l1d_miss_ratio=0.1, l1d_mpki=40, l1i_mpki=5, l2_miss_ratio=0.5,
                          llc_miss_ratio=0.25, llc_mpki=5, dtlb_miss_ratio=0.025, dtlb_mpki=10, itlb_mpki=5,
                          flops_per_cycle=0.5, gflops=50 * 12e6 / self.report["elapsed_ns"])
        result = hwcount("stat", "-M", "topdown", "true", **self.settings(rates))
        self.assertFails(result, 125, "cannot work out topdown: this CPU has no known event for issue slots")


class Intel(ChipCase):
    SKYLAKE = {**BASICS, **codes(RAW, {0x19C: 60, 0x10E: 150, 0x2C2: 120, 0x10D: 5, 0x13C: 10, 0x23C: 5})}
    GOLDEN_COVE = {0x1A4: 600, 0x19C: 270, 0x10AD: 30, 0x2A4: 150, 0x2C2: 180}
    FLOATS = {0x3C7: 1, 0x4C7: 2, 0x18C7: 3, 0x60C7: 4, 0x80C7: 5}

    def test_skylake_shares_its_slots_under_hyper_threading(self):
        self.intel(0x5E)
        self.assertParts(self.play("topdown", self.SKYLAKE), [0.15, 0.425, 0.125, 0.3], "Back-end bound")
        self.write("sys/devices/system/cpu/smt/active", 1)
        self.assertParts(self.play("topdown", self.SKYLAKE), [0.2, 0.25, 0.15, 0.4], "Retiring")

    def test_ice_lake_charges_clears_to_the_back_end(self):
        self.intel(0x6A)
        rates = codes(RAW, {0x1A4: 500, 0x19C: 60, 0x100D: 10, 0x2A4: 90, 0x104010D: 2, 0x2C2: 100})
        self.assertParts(self.play("topdown", rates), [0.1, 0.2, 0.5, 0.2], "Bad speculation")

    def test_sapphire_rapids(self):
        self.intel(0x8F)
        rates = {0x81D0: 50, 0x82D0: 30, 0x8D1: 5, 0xE12: 3, 0xE13: 1, 0x4F2E: 8, 0x412E: 2}
        rates = {**BASICS, **codes(RAW, {**self.GOLDEN_COVE, **self.FLOATS, **rates})}
        self.assertParts(self.play("topdown", rates), [0.4, 0.25, 0.05, 0.3], "Front-end bound")
        metrics = self.play("flops,dtlb_miss_ratio,l1d_miss_ratio,llc_miss_ratio", rates, counters=16)
        self.assertValues(metrics, flops_per_cycle=1.29, dtlb_miss_ratio=0.05, l1d_miss_ratio=0.1, llc_miss_ratio=0.25)

    @unittest.skipIf(PARANOID > 0 and os.geteuid(), "this user may not count whole CPUs")
    def test_granite_rapids_moves_memory_on_both_halves_of_each_channel(self):
        self.write("sys/devices/system/cpu/online", 0)
        rates = {}
        for box in 20, 21:
            for file, text in {"type": box, "cpumask": 0, "format/event": "config:0-7",
                               "format/umask": "config:8-15"}.items():
                self.write(f"{DEVICES}/uncore_imc_{box - 20}/{file}", text)
            rates.update(codes(box, {0xCF05: 1, 0xCF06: 2, 0xF005: 4, 0xF006: 8}))
        for model in 0xAD, 0xAF:
            self.intel(model)
            metrics = self.play("memory", rates)
            lines = 2 * 12e6 / self.report["elapsed_ns"]
            self.assertValues(metrics, memory_read_bandwidth=64 * 3 * lines, memory_write_bandwidth=64 * 12 * lines)

    def test_flops_take_turns_where_the_sum_does_not_fit(self):
        self.intel(0x55)
        metrics = self.play("flops", {**BASICS, **codes(RAW, self.FLOATS)}, counters=4)
        self.assertValues(metrics, "estimated", flops_per_cycle=1.29)

    def test_a_hybrid_adds_up_the_slots_of_both_core_types(self):
        self.intel(0x97, {"cpu_core": RAW, "cpu_atom": ATOM})
        small = {0x3C: 100, 0xC0: 7, 0x71: 50, 0x74: 350, 0xC2: 50}
        rates = {**codes(RAW, self.GOLDEN_COVE), **codes(ATOM, small)}
        metrics = self.play("topdown", rates, ticks=[RAW, ATOM, ATOM])
        self.assertParts(metrics, [n / 1600 for n in (340, 850, 130, 280)], "Back-end bound")
        self.assertParts(self.play("topdown", rates, ticks=[ATOM]), [0.1, 0.7, 0.1, 0.1], "Back-end bound")

    def test_a_hybrid_never_mixes_core_types(self):
        self.intel(0x97, {"cpu_core": RAW, "cpu_atom": ATOM})
        rates = {**codes(RAW, {0x81D0: 50, 0x8D1: 5}), **codes(ATOM, {0x81D0: 50})}
        metrics = self.play("l1d_miss_ratio", rates, ticks=[RAW, ATOM])
        self.assertValues(metrics, "estimated", l1d_miss_ratio=0.1)
        self.assertIn("only some core types", metrics["l1d_miss_ratio"]["reason"])
        metrics = self.play("l1d_miss_ratio", rates, ticks=[ATOM])
        self.assertEqual(metrics["l1d_miss_ratio"]["status"], "not-scheduled")

    def test_an_unknown_model_has_topdown_from_sysfs(self):
        self.intel(0xFE)
        self.write(f"{DEVICES}/cpu/format/umask", "config:8-15")
        names = {"slots": 4, "topdown-retiring": 0x80, "topdown-bad-spec": 0x81,
                 "topdown-fe-bound": 0x82, "topdown-be-bound": 0x83}
        for name, mask in names.items():
            self.write(f"{DEVICES}/cpu/events/{name}", f"umask={mask}")
        if platform.machine() != "x86_64":
            self.skipTest("only the x86 build puts slots at the head of its group")
        rates = codes(RAW, {0x400: 10, 0x8000: 4, 0x8100: 1, 0x8200: 2, 0x8300: 3})
        self.assertParts(self.play("topdown", rates), [0.2, 0.3, 0.1, 0.4], "Retiring")


class Arm(ChipCase):
    def slots(self, width, extra=0):
        rates = {0x3E: 20 * width + extra, 0x3D: 40 * width, 0x3F: 60 * width + extra, 0x3A: 90, 0x3B: 100}
        return {CYCLES: 100, BRANCH_MISSES: 1, **codes(ARM, rates)}

    def test_each_core_has_its_own_topdown(self):
        for midr, rates, front, back in (
            (0x411FD401, self.slots(8), 0.16, 0.40),
            (0x410FD4F0, self.slots(8), 0.19, 0.37),
            (0x410FD493, self.slots(5), 0.19, 0.37),
            (0x410FD490, self.slots(5, extra=100), 0.19, 0.37),
        ):
            self.arm(midr)
            self.assertParts(self.play("topdown", rates, counters=7), [front, back, 0.08, 0.36], "Back-end bound")

    def test_v1_has_wide_vectors_and_retired_branches(self):
        self.arm(0x411FD401)
        rates = {**BASICS, **codes(ARM, {0x80C1: 10, 0x80C0: 20, 0x21: 40, 0x22: 2, 0x34: 1, 0x25: 50})}
        self.assertValues(self.play("flops,branch,dtlb_miss_ratio", rates),
                          flops_per_cycle=0.5, branch_miss_ratio=0.05, branch_mpki=10, dtlb_miss_ratio=0.02)

    def test_n1_has_stalled_cycles(self):
        self.arm(0x413FD0C1)
        metrics = self.play("topdown", {CYCLES: 100, (0, 7): 50, (0, 8): 20})
        self.assertValues(metrics, topdown_frontend_cycles=0.5, topdown_backend_cycles=0.2, topdown_issuing_cycles=0.3)
        self.assertIn("Front-end bound", metrics["topdown_frontend_cycles"]["reading"])


class AnyChip(ChipCase):
    RATES = {**BASICS, BRANCHES: 40, BRANCH_MISSES: 2, (3, 0): 80, (3, 0x10000): 4}

    def setUp(self):
        super().setUp()
        self.x86("CentaurHauls", 7, 1)

    def test_generic_events_give_what_they_can(self):
        metrics = self.play("ipc,branch,cache", self.RATES)
        self.assertValues(metrics, ipc=2, branch_miss_ratio=0.05, l1d_miss_ratio=0.05)
        self.assertIsNone(metrics["llc_mpki"]["value"])
        self.assertIn("it needs LLC-load-misses", metrics["llc_mpki"]["reason"])

    def test_inputs_share_a_group(self):
        metrics = self.play("ipc,branch,l1d_miss_ratio", self.RATES, "-e", "branches", counters=2, ticks=(0,) * 3)
        events = self.report["events"]
        self.assertEqual([event["name"] for event in events], [
            "branches", "instructions", "cycles", "branch-misses", "branches", "branch-misses", "instructions",
            "L1-dcache-load-misses", "L1-dcache-loads"])
        self.assertEqual([event["coverage"] for event in events[1::2]], [event["coverage"] for event in events[2::2]])
        self.assertValues(metrics, "estimated", ipc=2)
        self.assertEqual(metrics["l1d_miss_ratio"]["status"], "not-scheduled")

    def test_rerun_makes_them_exact(self):
        self.assertValues(self.play("ipc,branch", self.RATES, "--rerun", counters=2), ipc=2, branch_mpki=10)

    def test_what_is_impossible_is_flagged_and_has_no_reading(self):
        self.intel(0x8F)
        rates = {**codes(RAW, {**Intel.GOLDEN_COVE, 0x2A4: 900}), CYCLES: 0, INSTRUCTIONS: 1}
        metrics = self.play("ipc,topdown", rates)
        for name, reason in (("ipc", "divisor is 0"), ("topdown_backend", "150%"), ("topdown_bad_speculation", "-120%")):
            self.assertEqual((metrics[name]["value"], metrics[name]["status"]), (None, "unavailable"))
            self.assertIn(reason, metrics[name]["reason"])
        table = hwcount("stat", "-M", "topdown", "true", **self.settings(rates)).stderr
        self.assertIn("No value of topdown_backend: its counts give 150%, which is impossible", table)
        self.assertNotIn("bound:", table)

    def test_some_of_the_parts_have_no_reading(self):
        self.intel(0x8F)
        metrics = self.play("topdown_backend,topdown_retiring", codes(RAW, Intel.GOLDEN_COVE))
        self.assertEqual([metric.get("reading") for metric in metrics.values()], [None, None])

    def test_a_rest_just_below_zero_is_zero(self):
        self.intel(0x8F)
        rates = codes(RAW, {**Intel.GOLDEN_COVE, 0x2A4: 186})
        self.assertValues(self.play("topdown", rates), topdown_bad_speculation=0)
        table = hwcount("stat", "-M", "topdown", "true", **self.settings(rates)).stderr
        self.assertRegex(table, r"topdown_frontend +40.00% +of slots[^$]*\n  Front-end bound: ")

    def test_encode_places_the_parts_of_sums_and_the_slots(self):
        result = hwcount("encode", "--json", "--chip", "icelake", "PAPI_DP_OPS,r400")
        events = strict_json(result.stdout)["events"]
        self.assertEqual([event.get("weight") for event in events], [1, 2, 4, 8, None])
        self.assertEqual(events[-1]["counter"], "fixed3")
        self.assertFails(hwcount("encode", "--chip", "skylakex", "PAPI_FP_OPS"), 2, "parts of PAPI_FP_OPS are too many")

    def test_every_chip_has_a_formula_or_a_reason(self):
        for chip in by_name(strict_json(hwcount("list", "--chips", "--json").stdout)["chips"]):
            metrics = strict_json(hwcount("list", "--json", "--chip", chip, "metrics").stdout)["metrics"]
            for metric in metrics:
                self.assertTrue(metric["formula"] or metric["reason"], (chip, metric))
            expected = set() if chip == "nehalem-uncore" else {"cache", "tlb"}
            if chip.startswith(("intel", "neoverse", "amd-zen4", "amd-zen5")):
                expected |= {"ipc", "branch", "topdown"}
            groups = {metric["group"] for metric in metrics if metric["formula"]}
            self.assertLessEqual(expected, groups, chip)
            self.assertEqual("branch" in groups, not chip.startswith(("ultrasparc", "nehalem")), chip)


if __name__ == "__main__":
    unittest.main()
