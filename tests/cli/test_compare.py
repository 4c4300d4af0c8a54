"""`compare`: its runs, verdicts, limits, baselines and formats."""

import json
import os
import pty
import signal
import subprocess
import unittest
from pathlib import Path

from support import HWCOUNT, MS, SANITIZED, SUBJECT, Case, by_name, hwcount, needs_counting
from support import needs_valgrind, strict_json

# Every later release must read this file as it is. A new schema gets a new file.
SCHEMA_1 = Path(__file__).with_name("baseline-schema-1.json")
FEW, MANY = f"{SUBJECT} touch 1000", f"{SUBJECT} touch 2000"


def measures(report, command=-1):
    return by_name(report["commands"][command]["measures"])


class Compared(Case):
    def run_compare(self, *arguments, **settings):
        return hwcount("compare", *arguments, cwd=self.folder, **settings)

    def compare(self, *arguments, status=0):
        result = self.run_compare("--json", *arguments)
        self.assertEqual(result.returncode, status, result.stderr)
        return strict_json(result.stdout)

    def log(self):
        return (self.folder / "log").read_text().split()


@needs_counting
class Runs(Compared):
    def test_a_known_change_in_each_measure(self):
        report = self.compare("-r12", "-e", "faults", FEW, MANY + " sleep 40")
        before, after = measures(report, 0), measures(report, 1)
        self.assertEqual(list(after), ["time", "peak-memory", "faults"])
        self.assertBetween(after["faults"]["median"] - before["faults"]["median"], 990, 1010)
        self.assertGreater(after["time"]["median"], 40 * MS)
        for name, measure in after.items():
            change = measure["change"]
            self.assertEqual((change["verdict"], len(measure["samples"])), ("higher", 12), name)
            self.assertBetween(change["percent"], change["low"], change["high"])
            self.assertIsNone(before[name]["change"])

    def test_runs_are_warmed_up_prepared_interleaved_and_balanced(self):
        commands = [f"echo {name} >>log" for name in "abc"]
        self.compare("-w2", "-r8", "--prepare", "echo - >>log", *commands)
        self.assertEqual(self.log()[::2], ["-"] * 30)
        rounds = ["".join(self.log()[1::2][i : i + 3]) for i in range(6, 30, 3)]
        self.assertEqual({"".join(sorted(each)) for each in rounds}, {"abc"})
        self.assertEqual(rounds[1::2], [each[::-1] for each in rounds[::2]])

    def test_a_clear_answer_or_the_budget_ends_the_runs(self):
        self.assertEqual(self.compare("--fail-above", "faults=2", MANY, FEW)["runs"], 10)
        self.assertEqual(self.compare("--budget", "0", "true", "true")["runs"], 10)

    def test_a_failing_command_is_an_error_and_nothing_is_saved(self):
        for command, part in (
            ("false", "'false' exited with status 1"),
            ("exit 3", "status 3"),
            (f"{SUBJECT} raise 9", "signal 9"),
            ("no-such-program", "not found"),
            ("./no-such-program", "No such file"),
            ("echo >>log; [ $(wc -l <log) != 5 ]", "status 1"),
        ):
            result = self.run_compare("--save", "saved", "true", command)
            self.assertFails(result, 2, part)
            self.assertEqual(result.stdout, "")
            self.assertFalse((self.folder / "saved").exists())
        self.assertFails(self.run_compare("--prepare", "false", "true"), 2, "'false'")

    def test_an_interruption_gives_no_result(self):
        process = self.start([HWCOUNT, "compare", "--show-output", f"{SUBJECT} ready - sleep 999"])
        process.stdout.readline()
        process.terminate()
        self.assertEqual(process.wait(), 128 + signal.SIGTERM)
        self.assertNotIn("median", process.stdout.read())

    def test_commands_are_quiet_and_read_nothing(self):
        command = "cat >>log; echo $((6 * 7))x; echo $((6 * 8))x >&2"
        result = self.run_compare("-r1", command, input="text")
        self.assertEqual((self.log(), "42x" in result.stdout, result.stderr), ([], False, ""))
        result = self.run_compare("-r1", "--show-output", command)
        self.assertTrue("42x" in result.stdout and "48x" in result.stderr)

    def test_a_terminal_gets_a_progress_bar(self):
        ours, theirs = pty.openpty()
        command = [HWCOUNT, "compare", "-r2", "sleep 0.06"]
        subprocess.run(command, stdout=subprocess.PIPE, stderr=theirs, check=True,
                       env={**os.environ, "TERM": "xterm"})  # fmt: skip
        self.assertIn(b"[#####     ] 1/2", os.read(ours, 4096))
        os.close(ours)
        os.close(theirs)

    def test_an_ordinary_user(self):
        settings, copy = self.as_ordinary_user(SUBJECT)
        result = hwcount("compare", "--json", "-r2", "-e", "cs", f"{copy} nap 50", **settings)
        self.assertGreaterEqual(measures(strict_json(result.stdout))["cs"]["median"], 50)


@needs_counting
class Shell(Compared):
    def test_plain_commands_need_none(self):
        for command in ("test 'a  $b' = \"a  \"'$b'", "  test -z ''\r\n", "test '(|)' != \"'\""):
            self.assertFalse(self.compare("-r1", command)["shell"], command)

    def test_anything_else_gets_one(self):
        for command in (
            "X=1 printenv X", "cd /", "! false", "true | true", 'test "$PWD" != \'$PWD\'',
            "ls /bi*", "test ~ != '~'", "true # '", "false\ntrue", "test a\\ b = 'a b'",
        ):  # fmt: skip
            self.assertTrue(self.compare("-r1", command)["shell"], command)

    def test_its_own_work_is_subtracted(self):
        self.assertLess(measures(self.compare("-r5", "-e", "faults", ":"))["faults"]["median"], 9)


@needs_counting
class Limits(Compared):
    def test_only_a_rise_past_the_limit_fails(self):
        for limit, commands, gate in (
            ("page-faults=2", (FEW, MANY), "failed"),
            (" Faults = 2.5 %", (FEW, FEW, MANY), "failed"),
            ("minor-faults=2,memory=900", (FEW, MANY), "failed"),
            ("memory=900,software/config=2,name=x/u=2,cs=1e6", (FEW, MANY), "failed"),
            ("faults=150", (FEW, MANY), "passed"),
            ("faults=0", (MANY, FEW), "passed"),
        ):
            report = self.compare("--fail-above", limit, *commands, status=int(gate == "failed"))
            gated = [each for each in measures(report).values() if each["change"]]
            self.assertIn(gate, [each["change"]["gate"] for each in gated])
            self.assertEqual(report["regression"], gate == "failed")

    def test_an_undecided_limit_passes_but_shows_in_the_log(self):
        result = self.run_compare("-r2", "--markdown", "--fail-above", "faults=2", FEW, FEW)
        self.assertFails(result, 0, "can't tell")

    def test_mistakes_stop_it_before_any_run(self):
        for options, part in (
            (["--fail-above", "faults"], "EVENT=PERCENT"),
            (["--fail-above", "faults=-1"], "EVENT=PERCENT"),
            (["--fail-above", "faults=nan"], "EVENT=PERCENT"),
            (["--fail-above", "faults=2,5"], "EVENT=PERCENT"),
            (["--fail-above", "instrctions=2"], "instructions"),
            (["--fail-above", "faults=1,page-faults=2"], "two limits"),
            (["--fail-above", "time=2", "-r1"], "one run"),
            (["--fail-above", "time=2", "--simulate"], "no time"),
            (["--simulate", "-e", "cycles"], "has only"),
            (["--json", "--markdown"], "choose one"),
            (["--save", "no/folder"], "cannot write"),
            ([" "], "empty"),
        ):
            self.assertFails(self.run_compare(*options, "touch log", "touch log"), 2, part)
        self.assertFails(self.run_compare("--fail-above", "time=2", "touch log"), 2, "second")
        self.assertFails(self.run_compare(), 2, "nothing to compare")
        self.assertEqual(os.listdir(self.folder), [])

    def test_a_limit_on_an_event_that_cannot_be_counted(self):
        if measures(self.compare("-r1", "true"))["instructions"]["median"] is not None:
            self.skipTest("this machine counts instructions")
        result = self.run_compare("--fail-above", "instructions=2", "true", "true")
        self.assertFails(result, 2, "--simulate")


@needs_counting
class Baselines(Compared):
    def against(self, content, *arguments):
        (self.folder / "saved").write_bytes(content.encode())
        return self.run_compare("--baseline", "saved", "-r6", *arguments)

    def test_saved_commands_are_found_by_their_text(self):
        first = self.compare("-r8", "-e", "faults", "--save", "saved", FEW, MANY)
        self.assertEqual(strict_json((self.folder / "saved").read_text()), first)
        second = self.compare("--baseline", "saved", "--fail-above", "faults=5", MANY, FEW)
        self.assertEqual([each["reference"] for each in second["commands"]], [MANY, FEW])
        self.assertEqual(
            by_name(second["baseline"][1]["measures"])["faults"]["samples"],
            measures(first, 0)["faults"]["samples"],
        )
        self.assertFails(self.run_compare("--baseline", "saved", "true"), 2, "none of them")

    def test_a_baseline_is_replaced_in_the_same_run_but_not_by_a_regression(self):
        self.compare("-r8", "--save", "saved", FEW)
        options = ["--baseline", "saved", "--save", "./saved", MANY]
        for _ in range(2):
            self.assertFails(self.run_compare(*options, "--fail-above", "faults=5"), 1, "as it was")
        self.compare(*options)
        self.compare(*options, "--fail-above", "faults=5")

    def test_schema_1_is_read_however_it_was_kept(self):
        clean = SCHEMA_1.read_text()
        newer = json.dumps({"added": [1], **json.loads(clean)})
        for content in (clean, "\ufeff" + clean.replace("\n", "\r\n") + "\r\n", newer):
            result = self.against(content, "--json", "--fail-above", "page-faults=50", MANY)
            self.assertEqual(result.returncode, 1, result.stderr)
            found = measures(strict_json(result.stdout))
            self.assertBetween(found["faults"]["change"]["percent"], 100, 115)
            self.assertEqual(found["time"]["change"]["verdict"], "lower")

    def test_files_that_are_unfit(self):
        clean = SCHEMA_1.read_text()
        for content, part in (
            ("", "empty"),
            (clean[:300], "cut short"),
            (clean + clean, "more after"),
            ("null\n", "not a baseline"),
            ("[1]", "format"),
            ("name,count\n", "not a baseline"),
            (clean.replace('"schema": 1', '"schema": 2'), "upgrade"),
            (clean.replace('"simulated": false', '"simulated": true'), "with --simulate"),
            (clean.replace('"counted"', '"simulated"'), "mixes"),
            (clean.replace('"counted"', '"guessed"'), "no status"),
            (clean.replace("[1000, 1001, 1000, 999, 1000, 1000]", "[]"), "no samples"),
            *((clean.replace(" 999, 1000", f" {bad}, 1000"), "not a count")
              for bad in ("-1", "1.5", "null", '"7"', "9" * 30)),
            (clean.replace('"user"', '"all"'), "limit can't be checked"),
        ):  # fmt: skip
            self.assertFails(self.against(content, "--fail-above", "faults=1", "true"), 2, part)
        self.assertFails(self.run_compare("--baseline", "/dev/zero", "true"), 2, "not a baseline")
        self.assertFails(self.run_compare("--baseline", ".", "true"), 2, "directory")

    @unittest.skipIf(SANITIZED, "a sanitizer holds on to freed memory")
    def test_a_large_baseline_does_not_swell_the_commands_peak(self):
        saved = self.compare("-r5", "true")
        alone = measures(saved)["peak-memory"]["median"]
        for measure in saved["commands"][0]["measures"]:
            measure["samples"] *= 20_000
        report = strict_json(self.against(json.dumps(saved), "--json", "true").stdout)
        self.assertLess(measures(report)["peak-memory"]["median"], alone * 1.3)


@needs_counting
class Formats(Compared):
    def test_the_table_ends_in_a_verdict(self):
        result = self.run_compare("--fail-above", "faults=2", FEW, MANY)
        self.assertRegex(result.stdout, r"B +2,0\d\d .* \+9\d\.\d% .* higher, OVER the 2% limit")
        self.assertRegex(result.stdout, r"B differs from A: .*page-faults \+9")
        self.assertNotIn("\033", result.stdout)

    def test_markdown_keeps_commands_as_text(self):
        result = self.run_compare("--markdown", "-r2", "true", "true '`a``|<b>\033\n' @c")
        self.assertIn("- B: ``` true '`a``|<b>\\x1b\\x0a' @c ```\n", result.stdout)
        rows = [line for line in result.stdout.split("\n") if line.startswith("|")]
        self.assertEqual({row.count("|") for row in rows}, {8})

    def test_a_report_that_cannot_be_written(self):
        self.assertFails(self.run_compare("-r1", "--save", "/dev/full", "true"), 2, "No space")


@needs_valgrind
class Simulated(Compared):
    def test_an_exact_gate_against_a_baseline(self):
        quick = ["--simulate", "-w0"]
        saving = [*quick, "-einstructions", "--save", "saved"]
        report = self.compare(*saving, f"{SUBJECT} spin 1000000")
        before = measures(report)["instructions"]
        self.assertEqual((report["runs"], before["status"], before["stddev"]), (3, "simulated", 0))

        gate = [*quick, "-r1", "--baseline", "saved", "--fail-above", "instructions=2"]
        report = self.compare(*gate, f"{SUBJECT} spin 1000000", f"{SUBJECT} spin 1050000", status=1)
        self.assertEqual(list(measures(report)), ["instructions"])
        same, more = (measures(report, i)["instructions"] for i in range(2))
        self.assertEqual((same["change"]["verdict"], same["change"]["gate"]), ("same", "passed"))
        self.assertAlmostEqual(more["median"] - before["median"], 200_000, delta=100)
        self.assertEqual(more["change"]["low"], more["change"]["high"])

        result = self.run_compare(*quick, "--baseline", "saved", "-e", "branches", "true")
        self.assertFails(result, 2, "none of these events")

    def test_the_shell_adds_next_to_nothing(self):
        plain, shell = (
            measures(self.compare("--simulate", "-w0", "-r1", command))["instructions"]["median"]
            for command in (f"{SUBJECT} spin 1000000", f"{SUBJECT} spin 1000000 >/dev/null")
        )
        self.assertAlmostEqual(shell, plain, delta=plain / 100)

    def test_no_count_is_an_error(self):
        self.assertFails(self.run_compare("--simulate", "(kill -9 $$); exit"), 2, "was killed")


if __name__ == "__main__":
    unittest.main()
