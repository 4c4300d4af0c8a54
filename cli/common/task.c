#include "common/task.h"

#include "common/fail.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int open_task_file(pid_t id, const char *file)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/task/%d/%s", id, id, file);
    return open(path, O_RDONLY | O_CLOEXEC);
}

void task_name(pid_t thread, char name[TASK_NAME_SIZE])
{
    int fd = open_task_file(thread, "comm");
    if (fd < 0)
        return;
    char line[TASK_NAME_SIZE];
    ssize_t length = read(fd, line, sizeof line);
    close(fd);
    if (length > 0) {
        line[length - 1] = '\0';
        memcpy(name, line, (size_t)length);
    }
}

/* The last number of the line of /proc/ID/status that begins with `field`, or else `id`. */
static pid_t status_number(pid_t id, const char *field)
{
    int fd = open_task_file(id, "status");
    FILE *status = fd < 0 ? NULL : must_have(fdopen(fd, "r"));
    if (!status)
        return id;
    for (char line[512]; fgets(line, sizeof line, status);) {
        const char *last = strrchr(line, '\t');
        if (last && strncmp(line, field, strlen(field)) == 0) {
            id = (pid_t)strtol(last, NULL, 10);
            break;
        }
    }
    fclose(status);
    return id;
}

pid_t task_process(pid_t thread)
{
    return status_number(thread, "Tgid:");
}

pid_t task_inner_id(pid_t id)
{
    return status_number(id, "NSpid:");
}

int task_watch(pid_t id)
{
    return open_task_file(id, "stat");
}

/* The fields of the stat file, "ID (NAME) STATE PARENT ...", as proc(5) numbers them. */
enum { STATE = 3, PARENT = 4, THREAD_COUNT = 20, EXIT_SIGNAL = 38, STAT_SIZE = 1024 };

/* Gives where STATE begins, or NULL if the task has gone. */
static const char *read_stat(int watch, char line[STAT_SIZE])
{
    ssize_t length = pread(watch, line, STAT_SIZE - 1, 0);
    line[length > 0 ? length : 0] = '\0';
    const char *name_end = strrchr(line, ')');
    return name_end ? name_end + 2 : NULL;
}

static int stat_number(const char *state, int wanted)
{
    const char *field = state;
    for (int i = STATE; i < wanted && field; i++)
        field = strchr(field + 1, ' ');
    return field ? (int)strtol(field, NULL, 10) : 0;
}

bool task_has_ended(int watch, bool whole_process)
{
    char line[STAT_SIZE];
    const char *state = read_stat(watch, line);
    if (!state)
        return true;
    if (*state != 'Z' && *state != 'X')
        return false;
    return !whole_process || stat_number(state, THREAD_COUNT) <= 1;
}

bool task_origin(pid_t id, struct task_origin *origin)
{
    int watch = task_watch(id);
    if (watch < 0)
        return false;
    char line[STAT_SIZE];
    const char *state = read_stat(watch, line);
    close(watch);
    if (!state)
        return false;
    int exit_signal = stat_number(state, EXIT_SIGNAL);
    *origin = (struct task_origin){stat_number(state, PARENT), exit_signal, exit_signal < 0};
    return true;
}
