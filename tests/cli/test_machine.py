"""`stat` on whole CPUs, energy and registers, with machines that are folders."""

import math
import os
import resource
import signal
import time
import unittest

from exposition import Samples
from support import BUILD, HWCOUNT, MS, PARANOID, Case, by_name, csv_rows, hwcount, subject

MODELLED = str(BUILD / "tests/machine/hwcount")
needs_cpus = unittest.skipIf(PARANOID > 0 and os.geteuid(), "this user may not count whole CPUs")


class Machine(Case):
    def machine(self, files):
        for path, text in {"sys/devices/system/cpu/online": "0", **files}.items():
            (self.folder / path).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / path).write_text(text + "\n")
        return {**os.environ, "HWCOUNT_SYSROOT": str(self.folder), "SHOW_WRITES": "1"}

    @needs_cpus
    def test_parts_add_up_to_the_totals(self):
        for kind in "cpu", "core", "socket":
            report = self.stat("-a", f"--per-{kind}", "-e", "faults", *subject("touch 1000"))
            total = report["events"][0]
            self.assertEqual((total["mode"], total["status"]), ("all", "counted"))
            self.assertGreater(total["count"], 1000)
            self.assertEqual(sum(p["events"][0]["count"] for p in report[kind + "s"]), total["count"])
        rows = csv_rows("-C", "0", "--per-cpu", "-e", "cpu-clock", "sleep", "0.02")
        self.assertEqual([row["cpu"] for row in rows], ["", "0"])
        self.assertGreater(int(rows[1]["count"]), 20 * MS)

    @needs_cpus
    def test_descriptors_are_raised_or_asked_for(self):
        arguments = "stat", "-C", "0", "-e", ",".join(["faults"] * 100), "true"
        for hard, status, part in (256, 0, "faults"), (32, 125, "counting needs 102"):
            result = hwcount(*arguments, preexec_fn=lambda hard=hard: resource.setrlimit(resource.RLIMIT_NOFILE, (32, hard)))
            self.assertFails(result, status, part)

    def test_mistakes(self):
        for arguments, part in [
            ("-C 3-1", "not a list of CPUs"),
            ("-C 30000", "does not exist"),
            ("--per-core", "needs -a"),
            ("-a -p 1", "can't be combined"),
            ("-a --per-cpu --per-core", "choose one"),
            ("--direct", "needs -e"),
        ]:
            self.assertFails(hwcount("stat", *arguments.split(), "true"), 125, part)

    def test_energy_from_powercap_is_counted_once_beside_a_command(self):
        zone = "sys/class/powercap/intel-rapl:0/"
        env = self.machine({zone + "name": "package-0", zone + "max_energy_range_uj": "262143328850", zone + "energy_uj": ""})
        for options in [], ["--per-thread"]:
            (self.folder / zone / "energy_uj").write_text("1000000\n")
            command = "sh", "-c", f"/bin/echo 3500000 1<>{self.folder / zone}/energy_uj"
            report = self.stat(*options, "-e", "task-clock", "-M", "energy", *command, env=env)
            self.assertEqual([event.get("scope") for event in report["events"]], [None, "machine"])
            metrics = by_name(report["metrics"])
            self.assertAlmostEqual(metrics["package_energy"]["value"], 2.5)
            self.assertAlmostEqual(metrics["package_power"]["value"] * report["elapsed_ns"] / 1e9, 2.5)

    def test_a_total_for_prometheus_passes_64_bits(self):
        zones, files = [f"sys/class/powercap/intel-rapl:{socket}/" for socket in range(2)], {}
        for socket, zone in enumerate(zones):
            files |= {zone + "name": f"package-{socket}", zone + "max_energy_range_uj": str(2**62 - 1), zone + "energy_uj": "0"}
        out = self.folder / "energy.prom"
        self.start([HWCOUNT, "stat", "-I2", "--prometheus", "-o", out, "-e", "powercap/energy-pkg/", "cat"], env=self.machine(files))

        def await_total(joules):
            deadline = time.monotonic() + 20
            while not (out.exists() and math.isclose(Samples(out.read_text()).one("events_total"), joules)):
                self.assertLess(time.monotonic(), deadline, f"no total of {joules}")
                time.sleep(0.002)

        await_total(0)
        for step in range(1, 7):
            for zone in zones:
                with open(self.folder / zone / "energy_uj", "r+", encoding="ascii") as counter:
                    counter.write(f"{step % 2 * 2**61:019}\n")
            await_total(len(zones) * step * 2**61 / 1e6)

    def test_direct_puts_registers_back_however_it_ends(self):
        env = self.machine({"proc/cpuinfo": "vendor_id : GenuineIntel\ncpu family : 6\nmodel : 44"})
        on, off = ["0:3b0 0", "0:3c0 400160", "0:391 1"], ["0:391 0", "0:3c0 0", "0:3b0 0"]
        arguments = "stat", "--direct", "-e", "UNC_DRAM_OPEN:CH0"
        for command in "true", "/no/such/program":
            result = hwcount(*arguments, command, program=MODELLED, env=env)
            self.assertEqual(result.stdout.splitlines(), on + off, result.stderr)
        for number in signal.SIGTERM, signal.SIGPWR:
            process = self.start([MODELLED, *arguments], env=env)
            self.assertEqual([process.stdout.readline().strip() for _ in on], on)
            process.send_signal(number)
            self.assertEqual(process.stdout.read().splitlines(), off)
        self.assertFails(hwcount(*arguments, "true", env=env), 125, "modprobe msr")


if __name__ == "__main__":
    unittest.main()
