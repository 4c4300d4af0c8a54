#include "stat/counters.h"

#include "base/array.h"
#include "common/reasons.h"
#include "common/text.h"
#include "simulate/model.h"
#include "stat/follower.h"
#include "stat/machine.h"
#include "stat/ratios.h"
#include "stat/reader.h"

#include <stdlib.h>
#include <string.h>

struct open_set {
    struct reader reader;
    size_t first_account;
};

struct account {
    pid_t id;
    char name[TASK_NAME_SIZE];
    hwcount_value *values[2]; /* by enum span */
    bool open, in_interval;
};

static bool is_generic(const hwcount_event_info *event, const char *name)
{
    return event->generic && strcmp(event->generic, name) == 0;
}

/* Only context switches are the very same figure there; the others stand in only unasked. */
static bool rusage_has(const struct request *request, const hwcount_event_info *event)
{
    return request_matches_rusage(request) &&
           (is_generic(event, "context-switches") ||
            (request->default_events &&
             (is_generic(event, "task-clock") || is_generic(event, "page-faults"))));
}

void labels_make(struct labels *labels, const struct request *request, const hwcount_set *set)
{
    labels->length = hwcount_event_count(set);
    labels->items = allocate(labels->length, sizeof *labels->items);
    for (size_t i = 0; i < labels->length; i++) {
        const hwcount_event_info *event = hwcount_event(set, i);
        bool from_rusage = event->error && rusage_has(request, event);
        labels->items[i] = (struct label){
            .name = must_have(strdup(event->name)),
            .unit = must_have(strdup(event->unit)),
            .generic = event->generic ? text_kept(event->generic) : NULL,
            .mode = from_rusage ? "all" : text_kept(event->mode),
            .scale = event->scale,
            .from_rusage = from_rusage,
            .machine_wide = event->machine_wide,
            .simulable =
                request_matches_rusage(request) && model_tallies_of(event, &(const char *){0}),
        };
    }
    ratios_bind(labels, request->metric_plan);
}

void labels_free(struct labels *labels)
{
    ratios_unbind(labels);
    for (size_t i = 0; i < labels->length; i++) {
        free(labels->items[i].name);
        free(labels->items[i].unit);
    }
    free(labels->items);
}

/* Default events may be missing, as long as there is something to show. */
static void insist_on_events(const struct counters *counters, hwcount_target target,
                             const hwcount_set *set)
{
    const struct request *request = counters->request;
    size_t missing = 0;
    const hwcount_event_info *first = NULL;
    const char *hint = "";
    for (size_t i = 0; i < counters->labels->length; i++) {
        const hwcount_event_info *event = hwcount_event(set, i);
        if (event->error && target_counts(target, event->machine_wide) &&
            !counters->labels->items[i].from_rusage && missing++ == 0) {
            first = event;
            hint = counters->labels->items[i].simulable ? SIMULATE_HINT : "";
        }
    }
    if (first && !request->allow_missing &&
        (!request->default_events || missing == counters->labels->length))
        fail("cannot count %s: %s%s", first->name, hwcount_error_message(first->error), hint);
}

static struct account *add_account(struct counters *counters, pid_t id)
{
    size_t events = counters->labels->length;
    struct account *account = must_have(HWC_APPEND(counters->accounts, counters->account_count));
    *account = (struct account){.id = id, .open = true, .in_interval = true};
    account->values[SINCE_START] = allocate(2 * events, sizeof(hwcount_value));
    account->values[SINCE_LAST_INTERVAL] = account->values[SINCE_START] + events;
    for (size_t i = 0; i < 2 * events; i++)
        account->values[SINCE_START][i] = NOTHING_YET;
    if (counters->request->per_thread)
        task_name(id, account->name);
    return account;
}

static size_t accounts_of(const struct counters *counters, const hwcount_set *set)
{
    return counters->request->per_thread ? hwcount_thread_count(set) : 1;
}

static hwcount_set *open_set(const struct counters *counters, hwcount_target target, pid_t id,
                             bool stopped, hwcount_error **error)
{
    const struct request *request = counters->request;
    hwcount_options options = {sizeof options, target, id, HWCOUNT_ALLOW_MISSING, counters->turn};
    if (stopped)
        options.flags |= HWCOUNT_STOPPED;
    if (request->per_thread)
        options.flags |= HWCOUNT_PER_THREAD;
    /* Rings for context switches slow every fork, so unless they were asked for, rusage will do. */
    if (request->default_events && request_matches_rusage(request) && !request->interval_ns &&
        !request->per_thread)
        options.flags |= HWCOUNT_SYSCALL_READS;
    return hwcount_open(request->events, &options, error);
}

static void keep_set(struct counters *counters, hwcount_set *set)
{
    struct open_set *kept = must_have(HWC_APPEND(counters->sets, counters->set_count));
    *kept = (struct open_set){.reader.set = set, .first_account = counters->account_count};
    for (size_t i = 0; i < accounts_of(counters, set); i++)
        add_account(counters, hwcount_thread_id(set, i));
}

void counters_open(struct counters *counters, hwcount_target target, pid_t id, bool stopped)
{
    hwcount_error *error;
    hwcount_set *set = open_set(counters, target, id, stopped, &error);
    must_succeed(error);
    counters_accept(counters, target, set);
    keep_set(counters, set);
}

void counters_accept(struct counters *counters, hwcount_target target, const hwcount_set *set)
{
    if (!counters->labels->items)
        labels_make(counters->labels, counters->request, set);
    if (hwcount_event_count(set) != counters->labels->length)
        fail("the events that %s stands for have changed", counters->request->events);
    insist_on_events(counters, target, set);
    if (target == HWCOUNT_UNCORE)
        return;
    counters->turn_count = hwcount_turn_count(set);
    for (size_t i = 0; i < counters->labels->length; i++)
        counters->labels->items[i].turn = hwcount_event(set, i)->turn;
}

static struct open_set *set_of_thread(const struct counters *counters, pid_t thread)
{
    for (size_t i = counters->set_count; i-- > 0;)
        if (counters->accounts[counters->sets[i].first_account].id == thread)
            return &counters->sets[i];
    return NULL;
}

void counters_add_thread(struct counters *counters, pid_t thread, bool stopped)
{
    if (set_of_thread(counters, thread))
        return;
    hwcount_error *error;
    hwcount_set *set = open_set(counters, HWCOUNT_THREAD, thread, stopped, &error);
    if (set) {
        keep_set(counters, set);
        return;
    }
    /* A thread that was killed while we held it never ran. */
    if (strcmp(hwcount_error_cause(error), "no-target") != 0) {
        struct account *account = add_account(counters, thread);
        account->open = false;
        for (size_t i = 0; i < 2 * counters->labels->length; i++)
            account->values[SINCE_START][i] =
                (hwcount_value){.reason = text_kept(hwcount_error_message(error))};
    }
    hwcount_error_free(error);
}

static hwcount_value value_of(const struct counters *counters, const hwcount_snapshot *before,
                              const hwcount_snapshot *after, size_t thread, size_t event)
{
    return value_kept(counters->request->per_thread
                          ? hwcount_thread_delta(before, after, thread, event)
                          : hwcount_delta(before, after, event));
}

static void read_set(struct counters *counters, struct open_set *open)
{
    struct reader *reader = &open->reader;
    reader_advance(reader);
    for (size_t i = 0; i < accounts_of(counters, reader->set); i++) {
        struct account *account = &counters->accounts[open->first_account + i];
        hwcount_value *interval = account->values[SINCE_LAST_INTERVAL];
        for (size_t event = 0; event < counters->labels->length; event++) {
            account->values[SINCE_START][event] =
                value_of(counters, NULL, reader->latest, i, event);
            interval[event] = value_of(counters, reader->earlier, reader->latest, i, event);
        }
        if (counters->request->per_thread)
            task_name(account->id, account->name);
    }
}

void counters_end_thread(struct counters *counters, pid_t thread)
{
    struct open_set *open = set_of_thread(counters, thread);
    if (!open)
        return;
    read_set(counters, open);
    counters->accounts[open->first_account].open = false;
    reader_close(&open->reader);
    *open = counters->sets[--counters->set_count];
}

void counters_renumber_thread(struct counters *counters, pid_t thread, pid_t new_id)
{
    if (thread == new_id)
        return;
    counters_end_thread(counters, new_id);
    const struct open_set *open = set_of_thread(counters, thread);
    if (open)
        counters->accounts[open->first_account].id = new_id;
}

void counters_start(struct counters *counters)
{
    for (size_t i = 0; i < counters->set_count; i++)
        reader_start(&counters->sets[i].reader);
    if (counters->machine)
        machine_start(counters->machine);
    if (counters->follower)
        follower_start(counters->follower);
}

void counters_read(struct counters *counters)
{
    for (size_t i = 0; i < counters->set_count; i++)
        read_set(counters, &counters->sets[i]);
    if (counters->machine)
        machine_read(counters->machine);
    if (counters->follower)
        follower_read(counters->follower);
}

void counters_measure(const struct counters *counters, enum span span,
                      struct measurement *measurement)
{
    size_t events = counters->labels->length;
    measurement->values = allocate(events, sizeof *measurement->values);
    for (size_t event = 0; event < events; event++)
        measurement->values[event] = NOTHING_YET;

    for (size_t i = 0; i < counters->account_count; i++) {
        const struct account *account = &counters->accounts[i];
        if (span == SINCE_LAST_INTERVAL && !account->in_interval)
            continue;
        hwcount_value *values = account->values[span];
        for (size_t event = 0; event < events; event++)
            measurement->values[event] = hwcount_sum(measurement->values[event], values[event]);
        if (counters->request->per_thread) {
            struct thread_counts *thread =
                must_have(HWC_APPEND(measurement->threads, measurement->thread_count));
            *thread = (struct thread_counts){.id = account->id, .values = values};
            memcpy(thread->name, account->name, sizeof thread->name);
        }
    }
    if (counters->machine)
        machine_measure(counters->machine, span, measurement);
    if (counters->follower)
        follower_measure(counters->follower, measurement);
}

static void forget_ended_threads(struct counters *counters)
{
    size_t kept = 0, *moved_to = allocate(counters->account_count, sizeof *moved_to);
    for (size_t i = 0; i < counters->account_count; i++) {
        moved_to[i] = kept;
        if (counters->accounts[i].open)
            counters->accounts[kept++] = counters->accounts[i];
        else
            free(counters->accounts[i].values[SINCE_START]);
    }
    counters->account_count = kept;
    for (size_t i = 0; i < counters->set_count; i++)
        counters->sets[i].first_account = moved_to[counters->sets[i].first_account];
    free(moved_to);
}

void counters_next_interval(struct counters *counters)
{
    if (counters->request->accumulates)
        forget_ended_threads(counters);
    for (size_t i = 0; i < counters->account_count; i++)
        counters->accounts[i].in_interval = counters->accounts[i].open;
    if (counters->machine)
        machine_next_interval(counters->machine);
}

void counters_close(struct counters *counters)
{
    for (size_t i = 0; i < counters->set_count; i++)
        reader_close(&counters->sets[i].reader);
    if (counters->machine)
        machine_close(counters->machine);
    if (counters->follower)
        follower_close(counters->follower);
    for (size_t i = 0; i < counters->account_count; i++)
        free(counters->accounts[i].values[SINCE_START]);
    free(counters->sets);
    free(counters->accounts);
}
