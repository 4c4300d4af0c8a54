/* Threads and processes that are not our children. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

enum { TASK_NAME_SIZE = 16 };

/* Leaves `name` alone if the thread has gone. */
void task_name(pid_t thread, char name[TASK_NAME_SIZE]);

/* The id of a thread's process, or its own if it has gone. */
pid_t task_process(pid_t thread);

/* What the task calls itself, in its own PID namespace. `id` if it has gone. */
pid_t task_inner_id(pid_t id);

struct task_origin {
    pid_t parent;
    int exit_signal; /* what the parent gets when it ends */
    bool is_thread;  /* other than the first of its process */
};

/* False if the task has gone. */
bool task_origin(pid_t id, struct task_origin *origin);

/* A descriptor that stays with this task even if its id is reused. Negative if there is none. */
int task_watch(pid_t id);

/* A process goes on for as long as any of its threads. */
bool task_has_ended(int watch, bool whole_process);
