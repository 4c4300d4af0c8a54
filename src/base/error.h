/* Errors that explain. A function that can fail returns one, or NULL on success. */
#pragma once

#include "base/compiler.h"
#include "hwcount.h"

enum hwc_cause {
    HWC_CAUSE_SYSTEM, /* an errno with no better explanation */
    HWC_CAUSE_NO_MEMORY,
    HWC_CAUSE_BAD_ARGUMENT,
    HWC_CAUSE_SYNTAX,
    HWC_CAUSE_UNKNOWN_EVENT,
    HWC_CAUSE_UNSUPPORTED,
    HWC_CAUSE_NO_PMU,
    HWC_CAUSE_PARANOID,
    HWC_CAUSE_SECCOMP,
    HWC_CAUSE_PERMISSION,
    HWC_CAUSE_TRACEFS,
    HWC_CAUSE_NO_USER_READS,
    HWC_CAUSE_COUNTER_TAKEN,
    HWC_CAUSE_GROUP_TOO_LARGE,
    HWC_CAUSE_FD_LIMIT,
    HWC_CAUSE_MLOCK_LIMIT,
    HWC_CAUSE_NO_TARGET,
};

struct hwcount_error {
    enum hwc_cause cause;
    int errnum;
    const char *message;
};

/* Never NULL. A message is one lower-case clause, then ". Fix: " and the remedy if there is one. */
HWC_PRINTF(3, 4)
__attribute__((returns_nonnull)) hwcount_error *hwc_error(enum hwc_cause cause, int errnum,
                                                          const char *format, ...);

__attribute__((returns_nonnull)) hwcount_error *hwc_error_copy(const hwcount_error *error);

/* Needs no memory itself. */
__attribute__((returns_nonnull)) hwcount_error *hwc_error_no_memory(void);

/* Consumes `error`, and returns it with "CONTEXT: " before its message. */
HWC_PRINTF(2, 3)
__attribute__((returns_nonnull)) hwcount_error *hwc_error_within(hwcount_error *error,
                                                                 const char *format, ...);

/* Ends a public call: hands `error`, which may be NULL, to the caller or frees it. Sets errno. */
void hwc_error_deliver(hwcount_error *error, hwcount_error **destination);
