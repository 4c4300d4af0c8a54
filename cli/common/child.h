/* Running the user's command as if hwcount were not in between. */
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/resource.h>
#include <sys/types.h>

struct child_notes;

struct child {
    pid_t pid;
    int gate;
    struct child_notes *notes;

    bool ended;
    int wait_status;
    struct rusage usage;
};

/* Blocks the signals that child_take_signal takes and lifts our descriptor limit. Children get back
 * what we were started with. */
void prepare_to_supervise(void);

#define NO_DEADLINE UINT64_MAX

/* The clock that timeouts go by, which hwc_now's is not. */
uint64_t monotonic_ns(void);

/* For the times in a struct rusage. */
uint64_t timeval_ns(struct timeval time);

/* Later children read /dev/null, and write to it too if they are `silent`. */
void children_detach_streams(bool silent);

/* Zeroed memory that lasts until exit and that children don't get. A command's peak memory is at
 * least what it was forked with, so whatever grows from run to run belongs here. */
void *allocate_unforked(size_t size);

/* Forks a child that waits for child_release before it runs `command`, and exits if we do. */
void child_prepare(struct child *child, char *const *command);
void child_release(struct child *child);

/* Waits for a signal or the deadline. One from outside is passed on to the child, if there is one,
 * and noted in `interruption` if it asks us to end. */
void child_take_signal(const struct child *child, uint64_t deadline_ns, int *interruption);

/* Sets `ended` if it has. */
void child_poll(struct child *child);

/* Once it has ended: the errno if the command never started, else 0. Takes what the child used
 * before the command out of `usage`. */
int child_finish(struct child *child);

/* What a shell would show as $?. */
int child_exit_status(int wait_status);
