#include "stat/run.h"

#include "common/tracer.h"
#include "stat/follower.h"
#include "stat/machine.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Nothing tells of the end of another's thread, so we look. */
#define TARGET_POLL_NS 10000000
#define CGROUP_POLL_NS 100000000
/* The kernel splits CPU time into user and system by sampling it at each tick. */
#define USER_TIME_ERROR_NS 20000000

struct progress {
    struct run *run;
    const struct request *request;
    int *watches; /* one for each target */
    bool command_began, counting, output_failed;
    uint64_t start, counting_since, interval_start, next_interval;
    unsigned intervals;
};

void measurement_free(struct measurement *measurement)
{
    free(measurement->values);
    free(measurement->threads);
    free(measurement->parts);
    *measurement = (struct measurement){0};
}

static void on_thread_seen(void *context, pid_t thread)
{
    const struct progress *progress = context;
    counters_add_thread(&progress->run->counters, thread, !progress->counting);
}

static void on_exec(void *context, pid_t thread, pid_t process)
{
    struct progress *progress = context;
    counters_renumber_thread(&progress->run->counters, thread, process);
    if (!progress->command_began && progress->counting)
        counters_start(&progress->run->counters);
    progress->command_began = true;
}

static void on_thread_end(void *context, pid_t thread)
{
    const struct progress *progress = context;
    counters_end_thread(&progress->run->counters, thread);
}

static void open_counters(struct progress *progress)
{
    const struct request *request = progress->request;
    struct run *run = progress->run;
    progress->watches = allocate(request->target_count, sizeof *progress->watches);
    for (size_t i = 0; i < request->target_count; i++) {
        struct target target = request->targets[i];
        progress->watches[i] = task_watch(target.id);
        if (progress->watches[i] < 0)
            fail("cannot count %s %d: %s", target.is_process ? "process" : "thread", target.id,
                 errno == ENOENT ? "there is none with that id" : strerror(errno));
        counters_open(&run->counters, target.is_process ? HWCOUNT_PROCESS : HWCOUNT_THREAD,
                      target.id, true);
    }
    if (request_traces(request)) {
        counters_open(&run->counters, HWCOUNT_THREAD, run->child.pid, true);
        tracer_attach(&run->child, "--per-thread", "start the program first and use -p");
    } else if (request_follows_cgroups(request)) {
        follower_open(&run->counters);
    } else if (request_counts_command(request)) {
        counters_open(&run->counters, HWCOUNT_COMMAND, run->child.pid, request->delay_ns);
    }
    if (!request_follows_cgroups(request))
        machine_open(&run->counters);
}

static void begin_counting(struct progress *progress, uint64_t now)
{
    const struct request *request = progress->request;
    /* Otherwise the command's exec starts them. */
    if (!request_counts_command(request) || request->delay_ns)
        counters_start(&progress->run->counters);
    else if (progress->run->counters.machine)
        machine_start(progress->run->counters.machine);
    if (request->delay_ns)
        region_source_skip(progress->run->regions);
    progress->counting = true;
    progress->counting_since = progress->interval_start = now;
    progress->next_interval = request->interval_ns ? now + request->interval_ns : NO_DEADLINE;
}

static void print_interval(struct progress *progress, uint64_t now)
{
    struct counters *counters = &progress->run->counters;
    struct measurement measurement = {.counted_ns = now - progress->interval_start};
    measurement.resources[ELAPSED] = measurement.counted_ns;
    counters_measure(counters, SINCE_LAST_INTERVAL, &measurement);
    struct report report = {progress->request,
                            counters->labels,
                            &measurement,
                            region_source_interval(progress->run->regions),
                            .interval = ++progress->intervals,
                            .time_ns = now - progress->start};
    progress->output_failed = !print_report(progress->run->printer, &report);
    region_view_free(&report.regions);
    measurement_free(&measurement);
    counters_next_interval(counters);
    progress->interval_start = now;
}

/* Does what is due, and gives the time of what comes next. */
static uint64_t keep_schedule(struct progress *progress)
{
    const struct request *request = progress->request;
    uint64_t now = monotonic_ns();
    if (!progress->counting && now >= progress->start + request->delay_ns)
        begin_counting(progress, now);
    if (progress->counting && now >= progress->next_interval) {
        counters_read(&progress->run->counters);
        print_interval(progress, now);
        /* After a stall, intervals keep their beat and don't catch up. */
        uint64_t late = (monotonic_ns() - progress->next_interval) / request->interval_ns;
        progress->next_interval += (late + 1) * request->interval_ns;
    }
    uint64_t next =
        progress->counting ? progress->next_interval : progress->start + request->delay_ns;
    uint64_t look = request->target_count           ? now + TARGET_POLL_NS
                    : request->machine.cgroup_count ? now + CGROUP_POLL_NS
                                                    : NO_DEADLINE;
    struct machine *machine = progress->run->counters.machine;
    uint64_t poll = machine ? machine_poll(machine, now) : NO_DEADLINE;
    next = poll < next ? poll : next;
    return look < next ? look : next;
}

static bool targets_have_ended(const struct progress *progress)
{
    for (size_t i = 0; i < progress->request->target_count; i++)
        if (!task_has_ended(progress->watches[i], progress->request->targets[i].is_process))
            return false;
    return progress->request->target_count > 0 ||
           machine_request_cgroups_ended(&progress->request->machine);
}

static void count_until_end(struct progress *progress)
{
    const struct request *request = progress->request;
    struct run *run = progress->run;
    struct tracer_calls calls = {progress, on_thread_seen, on_exec, on_thread_end};
    for (bool busy = false; !run->child.ended && !targets_have_ended(progress);) {
        if (!request->command && (run->interruption || progress->output_failed))
            return;
        uint64_t next = keep_schedule(progress);
        child_take_signal(&run->child, busy ? 0 : next, &run->interruption);
        if (request_traces(request))
            busy = tracer_poll(&run->child, &calls);
        else if (request->command)
            child_poll(&run->child);
    }
}

/* The kernel stops counting a child that runs a setuid program, but still charges its time. So it
 * does for the end of any process, which is why system time must be further off to tell. */
static void check_against_cpu_time(hwcount_value *value, const uint64_t *resources)
{
    uint64_t user_ns = resources[USER_TIME], cpu_ns = user_ns + resources[SYSTEM_TIME];
    uint64_t counted_ns = value->enabled_ns + USER_TIME_ERROR_NS;
    if (!hwcount_has_count(value->status) || !value->enabled_ns ||
        (counted_ns > user_ns / 4 * 3 && counted_ns > cpu_ns / 2))
        return;
    value->status = HWCOUNT_ESTIMATED;
    value->coverage = (double)value->running_ns / (double)cpu_ns;
    value->reason = "it is too low, since the kernel does not count inside setuid programs such "
                    "as sudo. Fix: put hwcount after sudo";
}

static void take_usage(struct measurement *measurement, const struct labels *labels,
                       const struct rusage *usage)
{
    uint64_t *resources = measurement->resources;
    measurement->has_usage = true;
    resources[USER_TIME] = timeval_ns(usage->ru_utime);
    resources[SYSTEM_TIME] = timeval_ns(usage->ru_stime);
    resources[PEAK_MEMORY] = (uint64_t)usage->ru_maxrss * 1024;

    for (size_t i = 0; i < labels->length; i++) {
        if (!labels->items[i].from_rusage)
            continue;
        const char *event = labels->items[i].generic;
        uint64_t count = resources[USER_TIME] + resources[SYSTEM_TIME];
        if (strcmp(event, "context-switches") == 0)
            count = (uint64_t)(usage->ru_nvcsw + usage->ru_nivcsw);
        else if (strcmp(event, "page-faults") == 0)
            count = (uint64_t)(usage->ru_minflt + usage->ru_majflt);
        measurement->values[i] = (hwcount_value){count, HWCOUNT_COUNTED, 1, .raw = count};
    }
}

static void mark_never_counted(hwcount_value *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (values[i].status != HWCOUNT_UNAVAILABLE)
            values[i] = (hwcount_value){.status = HWCOUNT_NOT_SCHEDULED,
                                        .reason = "the run ended before the delay did"};
}

static void measure(struct progress *progress, uint64_t end)
{
    struct run *run = progress->run;
    struct measurement *measurement = &run->measurement;
    if (progress->counting && progress->request->interval_ns && !run->exec_errno)
        print_interval(progress, end);

    counters_measure(&run->counters, SINCE_START, measurement);
    measurement->resources[ELAPSED] = end - progress->start;
    if (progress->counting) {
        measurement->counted_ns = end - progress->counting_since;
    } else {
        mark_never_counted(measurement->values, run->counters.labels->length);
        measurement->thread_count = measurement->part_count = 0;
        region_source_skip(run->regions);
    }
    if (request_counts_command(progress->request))
        take_usage(measurement, run->counters.labels, &run->child.usage);
    for (size_t i = 0;
         request_matches_rusage(progress->request) && i < run->counters.labels->length; i++)
        if (!run->counters.labels->items[i].machine_wide)
            check_against_cpu_time(&measurement->values[i], measurement->resources);
}

void run_once(struct run *run)
{
    const struct request *request = run->counters.request;
    if (request->simulate) {
        run_simulated(run);
        return;
    }
    struct progress progress = {.run = run, .request = request};
    if (request->command)
        child_prepare(&run->child, request->command);
    open_counters(&progress);

    progress.start = monotonic_ns();
    if (!request->delay_ns)
        begin_counting(&progress, progress.start);
    if (request->command)
        child_release(&run->child);
    count_until_end(&progress);
    uint64_t end = monotonic_ns();
    counters_read(&run->counters);

    /* A command that only sets the time may outlive the targets. It is not ours to end. */
    while (request->command && !run->child.ended) {
        child_take_signal(&run->child, NO_DEADLINE, &run->interruption);
        child_poll(&run->child);
    }
    if (request->command)
        run->exec_errno = child_finish(&run->child);
    measure(&progress, end);

    for (size_t i = 0; i < request->target_count; i++)
        close(progress.watches[i]);
    free(progress.watches);
}
