"""hwcount merge, on reports whose sums are known."""

import json
import os
import random
import statistics
import unittest

from support import Case, by_name, by_path, counts, hwcount, needs_counting, strict_json


def event(name, count, status="counted", **more):
    return {"name": name, "count": count, "status": status, "coverage": int(count is not None),
            "mode": "user", "reason": None, **more}


def region(path, count, calls=1):
    figures = {"count": count, "self": count // 2, "raw": count + 1, "min": count // 10,
               "median": count // 5, "p99": count // 3, "max": count // 3}
    return {"path": path, "calls": calls, "unfinished": 0, "wall_ns": figures,
            "events": [event("instructions", **figures)]}


def report(rank, size=4, **more):
    return {"schema": 1, "command": ["./app"], "host": f"node{rank // 2}", "rank": rank,
            "rank_count": size, "job": "7", "exit_code": 0, "signal": None,
            "elapsed_ns": 5000 if rank == 2 else 1000, "user_ns": 10, "max_rss_bytes": 4096 + rank,
            "events": [event("instructions", 100 * (rank + 1)), event("cycles", 125)],
            "regions": [], **more}


class Merge(Case):
    def save(self, reports):
        paths = [self.folder / f"out.{i}.json" for i in range(len(reports))]
        for path, content in zip(paths, reports):
            path.write_text(content if isinstance(content, str) else json.dumps(content))
        return paths

    def merge(self, reports, status=0):
        paths = self.save(reports)
        table, result = hwcount("merge", *paths), hwcount("merge", "--json", *paths)
        self.assertEqual((table.returncode, result.returncode), (status, status), result.stderr)
        self.table = table.stdout
        return strict_json(result.stdout)

    def problems(self, merged):
        for problem in merged["problems"]:
            self.assertIn(problem["message"], self.table)
        return {problem["kind"]: problem["ranks"] for problem in merged["problems"]}

    def test_sums_spreads_and_the_slowest(self):
        merged = self.merge([report(rank) for rank in (3, 0, 2, 1)])
        self.assertEqual(counts(merged), [1000, 500])
        self.assertEqual(merged["events"][0]["across_ranks"], {
            "ranks": 4, "min": 100, "median": 250, "max": 400, "imbalance": 1.6, "max_rank": 3})
        self.assertEqual(by_name(merged["metrics"])["ipc"]["value"], 2)
        self.assertEqual([merged[key] for key in ("elapsed_ns", "user_ns", "max_rss_bytes")],
                         [5000, 40, 4099])
        self.assertEqual((merged["command"], merged["exit_code"]), (["./app"], 0))
        self.assertEqual(merged["slowest"]["rank"], 2)
        self.assertRegex(self.table, r"instructions +user +1,000 +100 +250 +400 +1\.60 +rank 3")
        self.assertIn("slowest is rank 2 on node1", self.table)

    def test_a_file_past_the_limit_is_refused_unread(self):
        [path] = self.save(["not JSON"])
        os.truncate(path, (256 << 20) + 1)
        self.assertFails(hwcount("merge", path), 2, "larger than the 256 MiB")

    def test_random_jobs_against_a_model(self):
        chance = random.Random(7)
        paths = [["a"], ["a", "b"], ["a/b"], ["c"], ["c", "b"]]
        for size in (1, 2, 128, 129, 700):
            given = [{tuple(path): chance.randrange(1, 2**53) for path in paths
                      if path == ["a"] or chance.random() < 0.7} for _ in range(size)]
            merged = self.merge([
                report(rank, size, regions=[region(list(path), count, 3)
                                            for path, count in own.items()])
                for rank, own in enumerate(given)])
            found = {tuple(item["path"]): item for item in merged["regions"]}
            for path in {path for own in given for path in own}:
                values = [own[path] for own in given if path in own]
                (figures,) = found[path]["events"]
                spread = figures["across_ranks"]
                self.assertEqual(
                    [found[path]["calls"], figures["count"], figures["self"], figures["min"],
                     figures["max"], figures["median"], found[path]["wall_ns"]["count"]],
                    [3 * len(values), sum(values), sum(value // 2 for value in values),
                     min(values) // 10, max(values) // 3, None, sum(values)])
                middle = (statistics.median_low(values) + statistics.median_high(values)) // 2
                self.assertEqual([spread[key] for key in ("ranks", "min", "median", "max")],
                                 [len(values), min(values), middle, max(values)])
                self.assertEqual(given[spread["max_rank"]][path], max(values))
                self.assertAlmostEqual(spread["imbalance"], max(values) / statistics.mean(values))

    def test_a_child_follows_its_parent(self):
        merged = self.merge([report(0, 2, regions=[region(["a"], 9), region(["b"], 9)]),
                             report(1, 2, regions=[region(["a"], 9), region(["a", "c"], 9)])])
        self.assertEqual(list(by_path(merged)), ["a", "a/c", "b"])
        self.assertIn("(1 of 2 ranks)", self.table)

    def test_the_worst_status_is_carried_through(self):
        names = ("instructions", "cycles", "branches", "branch-misses")
        merged = self.merge([
            report(0, 2, events=[event(name, 10) for name in names]),
            report(1, 2, events=[event(names[0], 5, "estimated", coverage=0.5, reason="turns"),
                                 event(names[1], 5, "simulated"),
                                 event(names[2], None, "not-scheduled", reason="taken"),
                                 event(names[3], None, "unavailable", reason="no PMU")])])
        self.assertEqual(
            [[item[key] for key in ("count", "status", "coverage", "reason")]
             for item in merged["events"]],
            [[15, "estimated", 0.5, "on rank 1, turns"], [15, "simulated", 1, None],
             [None, "not-scheduled", 0, "on rank 1, taken"],
             [None, "unavailable", 0, "on rank 1, no PMU"]])
        self.assertEqual([metric["status"] for metric in merged["metrics"]],
                         ["simulated", "unavailable"])
        self.assertIn("~15", self.table)

    def test_sums_are_exact_or_absent(self):
        events = [event("a", 2**63 - 1), event("b", 2**63 + 1)]
        merged = self.merge([report(rank, 2, events=events) for rank in range(2)])
        self.assertEqual(counts(merged), [2**64 - 2, None])
        self.assertIn("64 bits", self.table)

    def test_missing_ranks(self):
        merged = self.merge([report(rank, 10) for rank in (1, 2, 4, 7)], 1)
        self.assertEqual(self.problems(merged), {"missing": "0,3,5-6,8-9"})
        self.assertEqual([merged["events"][1][key] for key in ("count", "status", "coverage")],
                         [500, "estimated", 0.4])
        merged = self.merge([report(rank, None) for rank in (0, 2)], 1)
        self.assertEqual(self.problems(merged), {"missing": "1"})

    def test_duplicates_and_other_jobs_are_left_out(self):
        unranked = {key: value for key, value in report(0).items() if key != "rank"}
        merged = self.merge([report(0, 2), report(1, 2), report(1, 2), report(2, 3),
                             report(0, 2, job="8"), unranked], 1)
        self.assertEqual(self.problems(merged), {"duplicate": "1", "mismatched-job": "0,2"})
        self.assertEqual(counts(merged), [300, 250])

    def test_mismatched_and_failed_ranks(self):
        merged = self.merge([
            report(0, 5),
            report(1, 5, events=[event("CYCLES", 1), event("instructions", 1)], command=["b"]),
            report(2, 5, events=[event("cycles", 1)]),
            report(3, 5, events=[event("instructions", 1, mode="all"), event("cycles", 1)]),
            report(4, 5, exit_code=None, signal=9)], 1)
        self.assertEqual(self.problems(merged),
                         {"mismatched-command": "1", "mismatched-events": "2-3", "failed": "4"})
        self.assertEqual(counts(merged), [None, 253, None])
        self.assertEqual((merged["exit_code"], merged["signal"]), (None, 9))

    def test_ranks_that_counted_the_same_cpus(self):
        merged = self.merge([report(rank, cpu_list="all") for rank in range(4)], 1)
        self.assertEqual((self.problems(merged), counts(merged)), ({"overlap": "1,3"}, [None] * 2))
        merged = self.merge([report(rank, cpu_list=str(rank % 2)) for rank in range(4)])
        self.assertEqual(counts(merged), [1000, 500])

    def test_ranks_whose_cpus_or_cgroups_overlap_in_part(self):
        def scope(cpus, *cgroups):
            rows = {"cgroups": [{"cgroup": name} for name in cgroups]} if cgroups else {}
            return {"cpu_list": cpus, **rows}

        for first, second, overlap in (
            (scope("0-3"), scope("3,8"), True),
            (scope("5"), scope("all"), True),
            (scope("all", "job"), scope("1"), True),
            (scope("all", "x", "/job/"), scope("all", "job/step", "y"), True),
            (scope("0-3,9"), scope("4-8"), False),
            (scope("0", "job"), scope("1", "job"), False),
            (scope("all", "job", "job/step"), scope("all", "job2"), False),
        ):
            merged = self.merge([report(0, 2, **first), report(1, 2, **second)], int(overlap))
            self.assertEqual(counts(merged), [None, None] if overlap else [300, 250])

    def test_a_machine_wide_event_is_not_counted_twice(self):
        events = [event("power/energy-pkg/", 5, scope="machine"), event("cycles", 1)]
        self.assertEqual(counts(self.merge([report(rank, 2, events=events) for rank in range(2)])),
                         [None, 2])
        apart = [report(rank, 2, events=events, host=str(rank)) for rank in range(2)]
        self.assertEqual(counts(self.merge(apart)), [10, 2])

    def test_files_as_people_save_them(self):
        reports = [report(rank, 2, regions=[region(["é"], 90)]) for rank in range(2)]
        clean = self.merge(reports)
        del clean["slowest"]["file"]
        lines = [json.dumps(item) for item in reports]
        interval = json.dumps({"schema": 1, "interval": 1, "events": [event("cycles", 9)]})
        for files in (
            ["\ufeff" + json.dumps(item, indent=2, sort_keys=True, ensure_ascii=False)
             .replace("\n", "\r\n") + "\r\n\r\n" for item in reports],
            [f"{interval}\n{interval}\n{line}\n" for line in lines],
            ["\n".join(lines)],
            [" " * 40000 + line + "\n" * 40000 for line in lines],
        ):
            merged = self.merge(files)
            del merged["slowest"]["file"]
            self.assertEqual(merged, clean)
        self.assertEqual(hwcount("merge", "-", input="".join(lines)).returncode, 0)

    def test_unfit_files_are_named(self):
        clean = json.dumps(report(1, regions=[region(["a"], 90)]))
        for content, part in (
            ("", "empty"), (clean[:99], "cut short"), ("kind,name\n", "stat --json"),
            ("[1]", "schema"), (clean + "]", "more after"),
            (clean.replace('"schema": 1', '"schema": 2'), "upgrade"),
            ('{"schema": 1, "interval": 1}', "killed"),
            (clean.replace('"rank": 1', '"rank": 4'), "no rank 4"),
            (clean.replace('"counted"', '"fine"'), "no status"),
            (clean.replace('"coverage": 1', '"coverage": 2'), "coverage"),
            (clean.replace('["a"]', "[]"), "path"),
            (clean.replace('["a"]', json.dumps(["a"] * 1001)), "1000 deep"),
            (json.dumps(report(1, cpu_list="3-1")), "no list of CPUs"),
            *((clean.replace(": 125", f": {bad}"), "not a count")
              for bad in ("-1", "1.5", "null", '"7"', "9" * 30)),
            (json.dumps(self.merge([report(0, 1)])), "itself a merge"),
        ):
            result = hwcount("merge", *self.save([report(0), content]))
            self.assertFails(result, 2, part)
            self.assertIn("out.1.json", result.stderr)
            self.assertEqual(result.stdout, "")
        self.assertFails(hwcount("merge"), 2, "nothing to merge")
        self.assertFails(hwcount("merge", self.folder), 2, "Is a directory")

    def test_damage_never_crashes(self):
        chance = random.Random(7)
        words = json.dumps(report(0, 1, regions=[region(["a", "b"], 90)])).split(" ")
        values = [i for i in range(1, len(words)) if words[i - 1][-1] == ":" and words[i][-1] == ","
                  and words[i][0] not in "[{" and words[i][-2] not in "]}"]
        for index in values:
            odd = chance.choice(["null,", "[],", "{},", '"",', "1e999,", "0,", "true,"])
            text = " ".join([*words[:index], odd, *words[index + 1:]])
            result = hwcount("merge", *chance.choice([[], ["--json"]]), "-", input=text)
            self.assertIn(result.returncode, (0, 1, 2), text)
            self.assertNotIn("Sanitizer", result.stderr)

    def test_text_stays_text(self):
        odd = '\033[2J"%s\n'
        mistakes = [{"kind": "left-open", "name": odd, "count": 2, "message": odd}]
        merged = self.merge([report(rank, 2, host=odd, command=[odd], regions=[region([odd], 9)],
                                    region_problems=mistakes) for rank in range(2)])
        self.assertEqual(merged["regions"][0]["path"], [odd])
        self.assertEqual(merged["region_problems"], [{**mistakes[0], "count": 4}])
        self.assertNotIn("\033", self.table)

    def test_a_temporary_folder_is_needed_only_for_many_ranks(self):
        paths = self.save([report(rank, 129) for rank in range(129)])
        settings = {"env": {**os.environ, "TMPDIR": str(self.folder / "none")}}
        self.assertEqual(hwcount("merge", *paths[1:], **settings).returncode, 1)
        self.assertFails(hwcount("merge", *paths, **settings), 2, "TMPDIR")

    @needs_counting
    def test_reports_without_ranks(self):
        reports = [self.stat("-e", "page-faults,page-faults", "true") for _ in range(2)]
        self.assertEqual(counts(self.merge(reports)), [sum(counts(r)[0] for r in reports)] * 2)
        path = self.folder / "out.0.json"
        twice = hwcount("merge", "--json", path, f"{self.folder}/./{path.name}")
        self.assertFails(twice, 1, "Duplicate")
        self.assertEqual(counts(strict_json(twice.stdout)), counts(reports[0]))


if __name__ == "__main__":
    unittest.main()
