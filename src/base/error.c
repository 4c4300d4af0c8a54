#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

static hwcount_error no_memory = {HWC_CAUSE_NO_MEMORY, ENOMEM, "out of memory"};

hwcount_error *hwc_error_no_memory(void)
{
    return &no_memory;
}

static char *format_line(const char *format, va_list arguments)
{
    char *line;
    if (vasprintf(&line, format, arguments) < 0)
        return NULL;
    /* Messages quote the caller's text and end up on terminals. */
    for (char *at = line; *at; at++)
        if ((unsigned char)*at < ' ' || *at == '\x7f')
            *at = '?';
    return line;
}

hwcount_error *hwc_error(enum hwc_cause cause, int errnum, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *message = format_line(format, arguments);
    va_end(arguments);

    hwcount_error *error = message ? malloc(sizeof *error) : NULL;
    if (!error) {
        free(message);
        return &no_memory;
    }
    *error = (hwcount_error){cause, errnum, message};
    return error;
}

hwcount_error *hwc_error_copy(const hwcount_error *error)
{
    return hwc_error(error->cause, error->errnum, "%s", error->message);
}

hwcount_error *hwc_error_within(hwcount_error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *context = format_line(format, arguments);
    va_end(arguments);
    if (!context)
        return error;

    hwcount_error *wider =
        hwc_error(error->cause, error->errnum, "%s: %s", context, error->message);
    free(context);
    hwcount_error_free(error);
    return wider;
}

void hwc_error_deliver(hwcount_error *error, hwcount_error **destination)
{
    int errnum = error ? error->errnum : errno;
    if (destination)
        *destination = error;
    else
        hwcount_error_free(error);
    errno = errnum;
}

const char *hwcount_error_message(const hwcount_error *error)
{
    return error ? error->message : "no error";
}

const char *hwcount_error_cause(const hwcount_error *error)
{
    static const char *const names[] = {
        [HWC_CAUSE_SYSTEM] = "system",
        [HWC_CAUSE_NO_MEMORY] = "no-memory",
        [HWC_CAUSE_BAD_ARGUMENT] = "bad-argument",
        [HWC_CAUSE_SYNTAX] = "syntax",
        [HWC_CAUSE_UNKNOWN_EVENT] = "unknown-event",
        [HWC_CAUSE_UNSUPPORTED] = "unsupported",
        [HWC_CAUSE_NO_PMU] = "no-pmu",
        [HWC_CAUSE_PARANOID] = "paranoid",
        [HWC_CAUSE_SECCOMP] = "seccomp",
        [HWC_CAUSE_PERMISSION] = "permission",
        [HWC_CAUSE_TRACEFS] = "tracefs",
        [HWC_CAUSE_NO_USER_READS] = "no-user-reads",
        [HWC_CAUSE_COUNTER_TAKEN] = "counter-taken",
        [HWC_CAUSE_GROUP_TOO_LARGE] = "group-too-large",
        [HWC_CAUSE_FD_LIMIT] = "fd-limit",
        [HWC_CAUSE_MLOCK_LIMIT] = "mlock-limit",
        [HWC_CAUSE_NO_TARGET] = "no-target",
    };
    return error ? names[error->cause] : "none";
}

int hwcount_error_errno(const hwcount_error *error)
{
    return error ? error->errnum : 0;
}

void hwcount_error_free(hwcount_error *error)
{
    if (!error || error == &no_memory)
        return;
    free((void *)error->message);
    free(error);
}
