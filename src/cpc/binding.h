/* A set at work on one target. It has its own copy of all that it needs, so it may outlive the set.
 */
#pragma once

#include "cpc/cpc.h"

#include <sched.h>

struct counter {
    char *spelling;
    uint64_t start, preset; /* what it counts from now, and from the next restart */
    bool notifies;
    bool has_wrapped; /* since the last restart, so it is now far from overflowing */
    hwcount_sampler *sampler;
    struct binding *binding;
};

struct binding {
    uint64_t set_serial;
    pid_t process; /* a forked child has the memory, but is not bound */
    bool inherited_by_threads, running;
    bool is_for_cpu;
    cpu_set_t former_cpus;

    hwcount_set *set;  /* the requests, and perhaps a clock */
    size_t timekeeper; /* the event that tells how long it has counted */
    hwcount_snapshot *now;
    uint64_t earlier_active_ns; /* before the last restart */
    size_t length;
    struct counter counters[];
};

/* NULL if memory is short. Neither is open yet. */
struct binding *binding_of_set(const cpc_set_t *set);
struct binding *binding_like(const struct binding *pattern);

/* On failure gives false and, unless the events did not fit at once, an error. */
bool binding_open(struct binding *binding, hwcount_options options, hwcount_error **error);
/* As on Solaris, a thread that inherits a request that notifies begins with its set frozen, that
 * counter at UINT64_MAX, and a SIGEMT from `address`. */
void binding_greet_heir(struct binding *binding, void *address);
/* Accepts NULL. */
void binding_free(struct binding *binding);

/* These are async-signal-safe, and give 0 or a negative errno. */
int binding_enable(struct binding *binding, bool on);
int binding_restart(struct binding *binding);
int binding_sample(struct binding *binding, cpc_buf_t *buffer);
