/* What the user asked to have recorded. */
#pragma once

#include "events/event.h"
#include "os/cpus.h"

#include <sys/types.h>

enum scope { SCOPE_COMMAND, SCOPE_PROCESSES, SCOPE_THREADS, SCOPE_CPUS };

struct target {
    pid_t id;
    int watch; /* from task_watch */
};

struct request {
    struct hwc_event_list events; /* empty if the choice is ours */
    bool lacks_cycles;            /* and so we chose cpu-clock */
    uint64_t period, frequency;   /* one of them is 0 */
    uint64_t delay_ns;

    enum scope scope;
    struct target *targets;
    size_t target_count;
    struct hwc_cpus cpus; /* where samples are taken */
    int cgroup;           /* a descriptor, or -1 */

    const char *path;
    char **command; /* may be NULL. Outside SCOPE_COMMAND it only sets the time */
};

void request_parse(struct request *request, int argc, char **argv);
bool request_targets_have_ended(const struct request *request);
void request_free(struct request *request);
