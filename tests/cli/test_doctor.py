"""`doctor` and `selftest` on this machine."""

import os
import resource
import signal
import unittest

from support import Case, by_name, hwcount, needs_counting, strict_json


def replaying(folder):
    return {"env": {**os.environ, "HWCOUNT_SYSROOT": str(folder)}}


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_text() for path in files}


class Doctor(Case):
    def doctor(self, *arguments, **settings):
        result = hwcount("doctor", "--json", *arguments, **settings)
        self.assertEqual(result.returncode, 0, result.stderr)
        return strict_json(result.stdout)

    def test_it_agrees_with_stat(self):
        report = self.doctor()
        result = hwcount("stat", "-e", "instructions", "true")
        self.assertEqual(report["hardware_counters"], result.returncode == 0)
        if not report["hardware_counters"]:
            messages = [f"{each['evidence']}. Fix: {each['fix']}" for each in report["findings"]]
            self.assertTrue(any(each in result.stderr for each in messages), messages)

    def test_the_text_has_every_finding(self):
        text = hwcount("doctor").stdout
        self.assertRegex(text, r"hardware events +(yes|no \()")
        self.assertNotIn("\033", text)
        for finding in self.doctor()["findings"]:
            self.assertIn(f"Fix: {finding['fix']}\n", text)

    @needs_counting
    def test_reads_are_timed(self):
        reads = [each for each in self.doctor()["reads"] if each["event"] == "task-clock"]
        self.assertEqual([each["method"] for each in reads], ["mapped", "syscall"])
        self.assertTrue(all(each["ns"] > 0 for each in reads))

    def test_the_lowest_descriptor_limits_give_no_false_finding(self):
        usual = {each["cause"] for each in self.doctor()["findings"]}
        for limit in range(5, 9):
            report = self.doctor(
                preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (limit, limit))
            )
            self.assertEqual({each["cause"] for each in report["findings"]} - usual, {"fd-limit"})

    def test_a_capture_replays_the_machine(self):
        first, second = self.folder / "first", self.folder / "second"
        real = self.doctor("--capture", first)
        replayed = self.doctor("--capture", second, **replaying(first))
        for key in ("hypervisor", "paranoid"):
            self.assertEqual(replayed[key], real[key])
        for key in ("cpu", "chip", "pmu", "cpus"):
            self.assertEqual(*([each[key] for each in r["core_types"]] for r in (real, replayed)))
        self.assertEqual(contents(second), contents(first))

    def capture_of(self, machine):
        for name, text in machine.items():
            path = self.folder / "machine" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text + "\n")
        self.doctor("--capture", self.folder / "out", **replaying(self.folder / "machine"))
        return contents(self.folder / "out")

    def test_a_capture_has_what_chooses_formulas_and_energy_events(self):
        saved = self.capture_of({
            "sys/devices/system/cpu/smt/active": "1",
            "sys/class/powercap/intel-rapl:0/name": "package-0",
        })
        self.assertEqual(saved["sys/devices/system/cpu/smt/active"], "1\n")
        self.assertIn("energy-pkg", hwcount("list", "energy", **replaying(self.folder / "out")).stdout)

    def test_a_capture_holds_nothing_private(self):
        machine = {
            "proc/cpuinfo": "vendor_id : GenuineIntel\ncpu family : 6\nmodel : 85\nSerial : secret",
            "proc/sys/kernel/hostname": "secret",
            "proc/sys/kernel/osrelease": "6.6-microsoft-secret",
            "sys/class/dmi/id/product_name": "Virtual Machine secret",
            "sys/class/dmi/id/chassis_asset_tag": "secret",
            "sys/kernel/tracing/events/uprobes/secret/id": "1",
            "sys/bus/event_source/devices/cpu/type": "4",
            "sys/bus/event_source/devices/cpu/uevent": "secret",
            "sys/bus/event_source/devices/cpu/events/100%s": "event=0x3c",
        }
        saved = self.capture_of(machine)
        self.assertNotIn("secret", repr(saved))
        self.assertEqual(saved["sys/bus/event_source/devices/cpu/events/100%s"], "event=0x3c\n")
        replayed = self.doctor(**replaying(self.folder / "out"))
        self.assertEqual(replayed["hypervisor"], "WSL 2")
        self.assertIn("model 0x55", replayed["core_types"][0]["cpu"])

    def test_a_capture_overwrites_nothing(self):
        (self.folder / ".mine").write_text("kept")
        self.assertFails(hwcount("doctor", "--capture", self.folder), 2, "is not empty")
        self.assertFails(hwcount("doctor", "--capture", self.folder / ".mine"), 2, "Not a directory")
        self.assertFails(hwcount("doctor", "--capture", ""), 2, "cannot make the folder")
        self.assertEqual(contents(self.folder), {".mine": "kept"})

    def test_mistakes(self):
        for name in ("doctor", "selftest"):
            self.assertFails(hwcount(name, "json"), 2, "takes only options")
            self.assertFails(hwcount(name, "--jsn"), 2, "--jsn")
            with open("/dev/full", "w", encoding="ascii") as full:
                result = hwcount(name, capture_output=False, stdout=full, stderr=-1)
            self.assertFails(result, 2, "No space left")


class Selftest(Case):
    def selftest(self, **settings):
        result = hwcount("selftest", "--json", **settings)
        self.assertEqual(result.returncode, 0, result.stdout)
        return strict_json(result.stdout)

    def assertSound(self, report):
        checks = by_name(report["checks"])
        for name in ("page-faults", "context-switches", "software-overflow"):
            self.assertEqual(checks[name]["verdict"], "passed", checks[name])
        for check in checks.values():
            if check["verdict"] == "skipped":
                self.assertTrue(check["reason"])
                self.assertIsNone(check["measured"])
            else:
                self.assertBetween(check["measured"], check["least"], check["most"])
        self.assertIn("--long", checks["wrap"]["reason"])
        self.assertEqual(report["passed"] + report["skipped"], len(checks))

    @needs_counting
    def test_with_signals_blocked(self):
        def block():
            signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())

        self.assertSound(self.selftest(preexec_fn=block))

    def test_as_an_ordinary_user(self):
        [settings] = self.as_ordinary_user()
        self.assertSound(self.selftest(**settings))

    @needs_counting
    def test_the_table(self):
        text = hwcount("selftest").stdout
        self.assertRegex(text, r"page-faults +1,000 +1,0\d\d +passed +allowed: 1,000 to 1,050\n")
        self.assertRegex(text, r"\d+ passed, 0 failed, \d+ skipped\n$")


if __name__ == "__main__":
    unittest.main()
