#include "stat/request.h"

#include "base/array.h"
#include "common/fail.h"
#include "common/launcher.h"
#include "common/text.h"
#include "metrics/plan.h"
#include "simulate/model.h"
#include "stat/report.h"
#include "stat/stat.h"
#include "subcommands.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#define AFTER_THE_CLOCK                                                                            \
    "context-switches,cpu-migrations,page-faults,cycles,instructions,branches,branch-misses"

enum { MAX_RUNS = 1000000, NS_PER_MS = 1000000 };

enum {
    ALLOW_MISSING = FIRST_LONG_KEY,
    SIMULATE,
    PER_THREAD,
    PER_CPU,
    PER_CORE,
    PER_SOCKET,
    DIRECT,
    RERUN,
    JSON,
    CSV,
    PROMETHEUS,
};

static const struct option_spec options[] = {
    {'e', "event", "EVENTS", "count these, separated by commas"},
    {'M', "metrics", "METRICS", "show these: ipc, cache, flops, topdown, memory, energy, ...",
     book_each_name},
    {ALLOW_MISSING, "allow-missing", NULL, "run even if some of them can't be counted here"},
    {SIMULATE, "simulate", NULL, "count with no PMU, by running the command under Valgrind"},
    {'p', "pid", "PIDS", "count running processes, and all that they start"},
    {'t', "tid", "TIDS", "count running threads"},
    {PER_THREAD, "per-thread", NULL, "also show each thread"},
    {'a', "all-cpus", NULL, "count all that runs on the machine"},
    {'C', "cpu", "CPUS", "count all that runs on these CPUs, such as 0,2-5"},
    {'G', "cgroup", "CGROUPS", "count the tasks of these cgroups"},
    {PER_CPU, "per-cpu", NULL, "also show each CPU"},
    {PER_CORE, "per-core", NULL, "also show each core"},
    {PER_SOCKET, "per-socket", NULL, "also show each socket"},
    {DIRECT, "direct", NULL, "program the registers of a Nehalem uncore or a K8, with no driver"},
    {'r', "repeat", "RUNS", "run that many times; show the median and the spread"},
    {RERUN, "rerun", NULL, "run again for events that don't fit the counters at once"},
    {'I', "interval-print", "MS", "also report every MS milliseconds"},
    {'D', "delay", "MS", "begin counting after MS milliseconds"},
    {JSON, "json", NULL, "report as JSON, one line for each report"},
    {CSV, "csv", NULL, "report as CSV, with a header row"},
    {PROMETHEUS, "prometheus", NULL, "report as Prometheus counters; with -I, keep FILE current"},
    {'o', "output", "FILE", "report to FILE (- is standard output; %r rank, %h host, %p pid)"},
    {0},
};

const struct subcommand stat_subcommand = {
    .name = "stat",
    .summary = "Count the events of a command or a running program",
    .operands = "[-- COMMAND...]",
    .options = options,
    .epilogue = "Examples:\n"
                "  hwcount stat -- make -j8\n"
                "  hwcount stat -r 10 -e instructions,cycles,cache-misses -- ./app\n"
                "  hwcount stat -M topdown,cache -- ./app\n"
                "  hwcount stat --simulate -- ./app\n"
                "  hwcount stat -p 1234 --per-thread -- sleep 5\n"
                "  hwcount stat -a --per-socket -I 1000\n\n"
                "Exits with the command's status, or 128 + its signal; 126 or 127 if it can't be\n"
                "run; 125 if hwcount itself fails.\n",
    .failure_status = EXIT_OWN_FAILURE,
    .run = stat_main,
};

static void add_targets(struct request *request, const struct option_spec *option, char *list)
{
    for (const char *item; (item = strsep(&list, ","));) {
        struct target target = {(pid_t)option_number(option, item, 1, INT_MAX), option->key == 'p'};
        /* Any thread's id stands for its process, as in the listings of top -H. */
        target.id = target.is_process ? task_process(target.id) : target.id;
        bool is_new = true;
        for (size_t i = 0; i < request->target_count; i++) {
            if (request->targets[i].is_process != target.is_process)
                fail("-p and -t can't be combined, since a thread might be counted twice");
            is_new &= request->targets[i].id != target.id;
        }
        if (is_new)
            *(struct target *)must_have(HWC_APPEND(request->targets, request->target_count)) =
                target;
    }
}

static void choose_format(struct request *request, const struct format *format)
{
    if (request->format != &table_format && request->format != format)
        fail("choose one of --json, --csv and --prometheus");
    request->format = format;
}

static void take_option(struct request *request, const struct option_spec *option)
{
    switch (option->key) {
    case 'e':
        text_append(&request->events, ",", optarg);
        break;
    case 'M':
        text_append(&request->metrics, ",", optarg);
        break;
    case ALLOW_MISSING:
        request->allow_missing = true;
        break;
    case SIMULATE:
        request->simulate = true;
        break;
    case 'p':
    case 't':
        add_targets(request, option, optarg);
        break;
    case PER_THREAD:
        request->per_thread = true;
        break;
    case 'C':
        text_append(&request->machine.cpus, ",", optarg);
        __attribute__((fallthrough));
    case 'a':
        request->machine.chosen = true;
        break;
    case DIRECT:
        request->machine.direct = request->machine.chosen = true;
        break;
    case 'G':
        text_append(&request->cgroup_list, ",", optarg);
        request->machine.chosen = true;
        break;
    case PER_CPU:
        machine_request_split(&request->machine, PART_CPU);
        break;
    case PER_CORE:
        machine_request_split(&request->machine, PART_CORE);
        break;
    case PER_SOCKET:
        machine_request_split(&request->machine, PART_SOCKET);
        break;
    case 'r':
        request->runs = (unsigned)option_number(option, optarg, 1, MAX_RUNS);
        break;
    case RERUN:
        request->rerun = true;
        break;
    case 'I':
        request->interval_ns = (uint64_t)option_number(option, optarg, 1, INT_MAX) * NS_PER_MS;
        break;
    case 'D':
        request->delay_ns = (uint64_t)option_number(option, optarg, 0, INT_MAX) * NS_PER_MS;
        break;
    case JSON:
        choose_format(request, &json_format);
        break;
    case CSV:
        choose_format(request, &csv_format);
        break;
    case PROMETHEUS:
        choose_format(request, &prometheus_format);
        break;
    case 'o':
        request->output_path = launcher_file_name(optarg);
        break;
    }
}

static void check_combination(const struct request *request)
{
    machine_request_check(request);
    if (request->simulate && request->format == &prometheus_format)
        fail(
            "--simulate can't be combined with --prometheus, which can't mark counts as simulated");
    if (request_follows_cgroups(request) && request->machine.split)
        fail("--prometheus follows cgroups as they come and go, and can't also show each %s",
             part_kind_name(request->machine.split));
    if (!request->command && request_counts_command(request))
        fail("there is nothing to count: give a command, as in `hwcount stat -- ls`, or one of "
             "-p, -t, -a, -C and -G");
    if (request->simulate && (!request_counts_command(request) || request->per_thread ||
                              request->interval_ns || request->delay_ns))
        fail("--simulate gives the totals of a whole command, so it can't be combined with a "
             "running target, --per-thread, -I or -D");
    if (request->runs == 1 && !request->rerun)
        return;
    const char *repeating = request->rerun ? "--rerun" : "-r";
    if (!request->command)
        fail("%s needs a command to repeat", repeating);
    if (request->per_thread)
        fail("%s can't be combined with --per-thread, since each run has its own threads",
             repeating);
    if (request->interval_ns)
        fail("%s can't be combined with -I, which follows a single run", repeating);
}

static const char *default_events(const struct request *request)
{
    if (request->simulate)
        return SIMULATED_DEFAULT_EVENTS;
    return request->machine.chosen && !request->cgroup_list ? "cpu-clock," AFTER_THE_CLOCK
                                                            : "task-clock," AFTER_THE_CLOCK;
}

void request_parse(struct request *request, int argc, char **argv)
{
    *request = (struct request){.runs = 1, .format = &table_format};
    for (const struct option_spec *option; (option = options_next(&stat_subcommand, argc, argv));)
        take_option(request, option);
    if (optind < argc)
        request->command = argv + optind;
    request->accumulates = request->format == &prometheus_format && request->interval_ns;
    if (request->cgroup_list && !request_follows_cgroups(request))
        machine_request_add_cgroups(&request->machine, request->cgroup_list);
    check_combination(request);
    if (request->metrics)
        request->metric_plan = metric_plan_new(
            (struct metric_request){request->metrics, request->simulate, request->allow_missing,
                                    request->machine.chosen},
            &request->events);
    if (!request->events) {
        text_append(&request->events, ",", default_events(request));
        request->default_events = true;
    }
}

void request_free(struct request *request)
{
    free(request->events);
    free(request->metrics);
    metric_plan_free(request->metric_plan);
    free(request->targets);
    free(request->cgroup_list);
    machine_request_free(&request->machine);
}
