"""encode and decode."""

import json
import os
import platform
import re
import shutil
import subprocess
import unittest

from support import Case, hwcount, strict_json

NEHALEM, K8, T1, T2 = "nehalem-uncore", "amd-k8", "ultrasparc-t1", "ultrasparc-t2"

needs_x86_libpfm = unittest.skipIf(platform.machine() != "x86_64", "libpfm4 has no x86 tables here")


class Encode(Case):
    def encode(self, chip, events, *options, **settings):
        result = hwcount("encode", "--json", *(["--chip", chip] if chip else []), events, *options,
                         **settings)
        self.assertEqual(result.returncode, 0, result.stderr)
        return strict_json(result.stdout)

    def assertRefused(self, chip, events, part):
        result = hwcount("encode", "--chip", chip, events)
        self.assertFails(result, 2, part)
        self.assertEqual(result.stdout, "")

    def test_writes_come_in_order_with_their_fields(self):
        registers = self.encode(NEHALEM, "UNC_DRAM_OPEN:CH0")["registers"]
        self.assertEqual(
            [(register["address"], register["value"]) for register in registers],
            [("0x3b0", "0x0"), ("0x3c0", "0x400160"), ("0x391", "0x1")],
        )
        set_fields = {f["name"]: (f["bits"], f["value"]) for f in registers[1]["fields"]
                      if f["value"] != "0x0"}
        self.assertEqual(
            set_fields, {"EVENT": ("7:0", "0x60"), "UMASK": ("15:8", "0x1"), "EN": ("22", "0x1")}
        )

    def test_text(self):
        text = hwcount("encode", "--chip", T1, "Instr_cnt,DC_miss").stdout
        self.assertIn("PCR (ASR 0x10) = 0x34", text)
        self.assertRegex(text, r"6:4 +SL +3 ")
        self.assertIn("pic1; its 32 bits wrap in 3.58 s", text)
        self.assertIn("type=4 config=0x30002 exclude_kernel=1", text)
        self.assertIn("perf stat -e r1:u,r30002:u\n", text)

    def test_time_to_wrap(self):
        (event,) = self.encode(NEHALEM, "UNC_DRAM_OPEN")["events"]
        self.assertAlmostEqual(event["wrap_seconds"] / 3600, 29.4, places=1)
        (event,) = self.encode(T2, "DC_miss", "--mhz", "1000")["events"]
        self.assertAlmostEqual(event["wrap_seconds"], 4.294967296)

    def test_uncore_attributes_exclude_nothing_and_invent_no_type(self):
        (event,) = self.encode(NEHALEM, "UNC_DRAM_OPEN:CH0")["events"]
        self.assertEqual(event["perf"], "uncore/event=0x60,umask=0x1/")
        self.assertEqual((event["attr"]["type"], event["attr"]["config"]), (None, "0x160"))
        self.assertFalse([key for key, set_ in event["attr"].items() if "exclude" in key and set_])

    def test_an_event_moves_to_make_room(self):
        events = self.encode(K8, "DC_miss,IC_miss,pic0=DC_access,pic1=IC_fetch,faults")["events"]
        self.assertEqual([e["counter"] for e in events], ["pmc2", "pmc3", "pmc0", "pmc1", None])

    def test_conflicts_name_their_events_and_no_others(self):
        self.assertRefused(T1, "DC_miss,Instr_cnt,IC_miss", ": DC_miss and IC_miss conflict")
        self.assertRefused(K8, "DC_miss/1,cycles,IC_miss/1", ": DC_miss/1 and IC_miss/1 conflict")
        self.assertRefused(T2, "DC_miss,IC_miss,Atomics", "3 events can use only pic0, pic1")
        self.assertRefused(T2, "DC_miss:u,IC_miss:k", "give them the same modes")
        self.assertRefused(NEHALEM, "clockticks,UNC_CLK_UNHALTED", "only fixed0")
        self.assertRefused(K8, "DC_miss," * 1000, "5 events")

    def test_what_the_registers_cannot_say_is_refused(self):
        self.assertRefused(T1, "cycles", "counts instructions")
        self.assertRefused(T1, "branches", "generic name")
        self.assertRefused(T1, "DC_miss:h", "no bit for hypervisor mode")
        self.assertRefused(T1, "r30001", "can't count it")
        self.assertRefused(K8, "r100000041", "bits 0x100000000")
        self.assertRefused(K8, "DC_miss:G", "modifiers G and I")
        self.assertRefused(K8, "DC_mis", "did you mean DC_miss")
        self.assertRefused(NEHALEM, "UNC_DRAM_OPEN:CH0:u", "can't tell modes apart")
        self.assertRefused(NEHALEM, "instructions", "event of the cores")
        self.assertRefused("k9", "DC_miss", "amd-k8")

    def test_a_modern_chip_gets_all_but_the_writes(self):
        report = self.encode("amd-zen3", "{instructions,cpu/event=0x1c2,umask=1/}:uk")
        self.assertEqual(report["registers"], [])
        self.assertEqual(report["perf"], "{instructions:uk,r1000001c2:uk}")
        self.assertEqual([(e["counter"], e["width"]) for e in report["events"]],
                         [("pmc0", 48), ("pmc1", 48)])
        self.assertRefused("amd-zen3", "cycles," * 7, "7 events")

    def test_fixed_counters_and_limits_of_a_modern_chip(self):
        events = self.encode("intel-icelake", "branches,r1234,loads,cycles,r400")["events"]
        self.assertEqual(
            [(event["counter"], event["counter_is_assumed"]) for event in events],
            [("pmc0", False), ("pmc1", True), ("pmc2", False), ("fixed1", False), ("fixed3", False)],
        )
        self.encode("intel-icelake", "branches," * 4 + "loads," * 4)
        self.assertRefused("intel-icelake", "loads," * 5, "only pmc0, pmc1, pmc2, pmc3.")

    def test_a_variant_does_not_borrow_the_description(self):
        plain, variant = self.encode(K8, "FR_retired_uops,FR_retired_uops~cmask=1~inv")["events"]
        self.assertIn("micro-operations", plain["description"])
        self.assertIsNone(variant["description"])

    def test_each_core_type_gets_its_own_group(self):
        report = self.encode("intel-alderlake", "{instructions,r3c}")
        self.assertEqual(
            report["perf"],
            "{cpu_core/instructions/u,cpu_core/event=0x3c/u},"
            "{cpu_atom/instructions/u,cpu_atom/event=0x3c/u}",
        )

    def test_a_vendor_file_limits_the_counters(self):
        (self.folder / "mapfile.csv").write_text(
            "Family-model,Version,Filename,EventType\nGenuineIntel-6-7[DE],V1,/core.json,core\n"
        )
        event = {"EventName": "PICKY.ONE", "EventCode": "0x34", "UMask": "0x12", "Counter": "1, 5"}
        (self.folder / "core.json").write_text(json.dumps({"Events": [event]}))
        environment = {**os.environ, "HWCOUNT_EVENT_PATH": str(self.folder)}
        events = self.encode("intel-icelake", "PICKY.ONE,PICKY.ONE", env=environment)["events"]
        self.assertEqual([(e["counter"], e["counter_is_assumed"]) for e in events],
                         [("pmc1", False), ("pmc5", False)])

    @needs_x86_libpfm
    def test_libpfm4_spellings(self):
        for chip, text, value in [
            (NEHALEM, "UNC_QMC_WRITES:FULL_ANY", "0x40072f"),
            (NEHALEM, "UNC_DRAM_OPEN:CH0:c=1:e=1", "0x1440160"),
            (K8, "DATA_CACHE_REFILLS:ALL", "0x411f42"),
            (K8, "DATA_CACHE_MISSES:c=1:k", "0x1420041"),
        ]:
            self.assertEqual(self.encode(chip, text)["registers"][1]["value"], value)

    def test_arguments(self):
        self.assertFails(hwcount("encode"), 2, "nothing to encode")
        self.assertFails(hwcount("encode", "cycles", "cs"), 2, "one argument")
        self.assertEqual(hwcount("encode", "--", "cs").returncode, 0)
        self.assertIn("a\\xc2\\x9b", hwcount("encode", "cs/name='a\u009b'/").stdout)

    def test_perf_reads_the_string_as_the_same_attributes(self):
        if not shutil.which("perf"):
            self.skipTest("perf is not installed")
        for text in ("r1c0", "dTLB-store-misses:k", "cycles:ukDpp", "faults", "mem:0x1000/2:w"):
            (event,) = self.encode(None, text)["events"]
            command = ["perf", "stat", "-vv", "-e", event["perf"], "true"]
            dump = subprocess.run(command, capture_output=True, text=True, check=False).stderr
            if "perf_event_attr:" not in dump:
                self.skipTest("perf does not run here")
            first = dump.split("perf_event_attr:")[1].split("-----")[0]
            theirs = dict(re.findall(r"^  (\w+) +(\w+)", first, re.MULTILINE))
            for key in ("type", "config", "bp_type", "exclude_user", "exclude_kernel", "pinned",
                        "precise_ip"):
                mine = int(str(event["attr"][key]), 0)
                self.assertEqual(int(theirs.get(key, "0"), 0) & 0xFFFFFFFF, mine, (text, key))


class Decode(Case):
    def decode(self, chip, writes, *causes):
        result = hwcount("decode", "--chip", chip, "--json", *writes.split())
        self.assertEqual(result.returncode, 1 if causes else 0, result.stdout + result.stderr)
        report = strict_json(result.stdout)
        self.assertEqual([finding["cause"] for finding in report["findings"]], list(causes))
        return report

    def events(self, chip, writes, *causes):
        return [(event["counter"], event["name"], event["mode"], event["running"])
                for event in self.decode(chip, writes, *causes)["events"]]

    def test_events_are_named(self):
        self.assertEqual(
            self.events(T2, "PCR=0x17E8C084"),
            [("pic0", "DC_miss", "user", True), ("pic1", "Instr_cnt", "user", True)],
        )
        self.assertEqual(
            self.events(T1, "%pcr=0x206 pic=0x500000007"),
            [("pic0", "SB_full", "user+kernel", True), ("pic1", "Instr_cnt", "user+kernel", True)],
        )
        self.assertEqual(self.events(T2, "16=0xbfc4")[0][1], "Instr_cnt~umask=0xff")
        self.assertEqual(
            self.events(K8, "perfevtsel3=0x2d20642"),
            [("pmc3", "DC_refill_from_L2:L2_SHARED:L2_EXCLUSIVE~cmask=2~inv=1", "kernel", True)],
        )
        self.assertEqual(
            self.events(NEHALEM, "PERFEVTSEL1=0x4001fe 0x395=1 global_ctrl=0x1000000ff"),
            [("pmc1", "uncore/event=0xfe,umask=0x1/", "all", True),
             ("fixed0", "UNC_CLK_UNHALTED", "all", True)],
        )

    @needs_x86_libpfm
    def test_libpfm4_names_the_rest_of_the_uncore(self):
        (event,) = self.events(NEHALEM, "0x391=1 0x3c0=0x44072f")
        self.assertEqual(event[1], "UNC_QMC_WRITES:FULL_ANY~edge=1")

    def test_a_selector_in_a_counter(self):
        (finding,) = self.decode(NEHALEM, "0x391=1 0x3B0=0x400160", "selector-in-counter")["findings"]
        self.assertIn("UNC_DRAM_OPEN:CH0", finding["evidence"])
        self.assertIn("0x3c0", finding["fix"])
        self.decode(NEHALEM, "0x3b2=0x400160", "selector-in-counter", "no-global-enable")
        self.decode(NEHALEM, "0x391=0x100000000 0x394=1", "selector-in-counter")
        self.decode(K8, "0xc0010005=0x410041", "selector-in-counter")

    def test_a_starting_count_is_no_selector(self):
        self.decode(NEHALEM, "0x3b0=0x400160 0x3c0=0x400160 0x391=1")
        self.decode(NEHALEM, "0x3b0=0xffffffff0000")

    def test_missing_enables(self):
        self.assertEqual(
            self.events(NEHALEM, "0x3c0=0x400160", "no-global-enable"),
            [("pmc0", "UNC_DRAM_OPEN:CH0", "all", False)],
        )
        self.decode(NEHALEM, "0x391=1 0x3c1=0x400160", "no-global-enable")
        self.decode(NEHALEM, "0x391=1 0x3c0=0x160", "no-local-enable")
        self.decode(NEHALEM, "0x391=1", "no-local-enable")
        self.decode(K8, "0xc0010000=0x10041", "no-local-enable")
        self.decode(NEHALEM, "0x391=0 0x3c0=0x160 0x3c0=0x400160 0x391=1")

    def test_no_mode(self):
        self.assertIn("bit 2", self.decode(T1, "PCR=0x30", "no-mode")["findings"][0]["fix"])
        self.assertIn("bit 16", self.decode(K8, "PerfEvtSel0=0x400041", "no-mode")["findings"][0]["fix"])
        self.decode(T2, "PCR=0", "no-mode")

    def test_reserved_bits(self):
        self.decode(T1, "PCR=0x3c", "reserved-bits")
        self.decode(T2, "PCR=0x117E8C084", "reserved-bits")
        self.decode(T2, "PCR=0xC000000017E8C084")
        self.decode(K8, "PerfEvtSel0=0x610041 PerfCtr0=0x1000000000000", *["reserved-bits"] * 2)
        self.decode(NEHALEM, "0x391=1 0x3c0=0x410160", "reserved-bits")

    def test_codes_that_count_nothing(self):
        self.decode(K8, "PerfEvtSel0=0x410042", "bad-unit-mask")
        self.decode(K8, "PerfEvtSel0=0x410003", "unknown-event")
        self.decode(T2, "PCR=0xc104", "bad-unit-mask")
        self.decode(NEHALEM, "0x391=1 0x3c0=0x4000ff", "unknown-event")

    def test_text(self):
        result = hwcount("decode", "--chip", NEHALEM, "0x391=1", "0x3B0=0x400160")
        self.assertEqual(result.returncode, 1)
        self.assertRegex(result.stdout, r"EN_PC0 +1 ")
        self.assertIn("Fix: write it to MSR_UNCORE_PERFEVTSEL0 (0x3c0)", result.stdout)

    def test_pasted_text_reads_the_same(self):
        clean = hwcount("decode", "--chip", NEHALEM, "0x391=1", "0x3c0=0x400160")
        pasted = hwcount("decode", "\ufeff 0X391 = 1,\r\n\r\n\t0x3C0=0X400160\r\n", "--chip",
                         "Nehalem-Uncore")
        self.assertEqual((pasted.returncode, pasted.stdout), (0, clean.stdout))

    def test_bad_input(self):
        for arguments, part in [
            (["PCR=1"], "ultrasparc-t2plus"),
            (["--chip", "amd-zen3", "PCR=1"], "no register model"),
            (["--chip", T1], "nothing to decode"),
            (["--chip", T1, "PCR"], "not REGISTER=VALUE"),
            (["--chip", T1, "PCR=0x10000000000000000"], "64 bits"),
            (["--chip", T1, "0x391=1"], "PCR (0x10)"),
            (["--chip", NEHALEM, "CTRL=1"], "not one register"),
            (["--chip", T1, "PCR=4 " * 5000], "more than 4096"),
        ]:
            self.assertFails(hwcount("decode", *arguments), 2, part)


if __name__ == "__main__":
    unittest.main()
