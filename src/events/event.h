/* Text to events: the one grammar that the library and every subcommand use. */
#pragma once

#include "base/error.h"

#include <stdint.h>

enum {
    HWC_MAX_EVENTS = 1024,
    HWC_MAX_EVENT_TEXT = 256 * 1024,
    HWC_MAX_CORE_TYPES = 8,
};

enum { HWC_SW_CGROUP_SWITCHES = 11 }; /* not in headers before Linux 5.13 */

enum hwc_event_kind {
    HWC_EVENT_CORE,     /* needs one of the CPU's counters */
    HWC_EVENT_SOFTWARE, /* PERF_TYPE_SOFTWARE */
    HWC_EVENT_TRACEPOINT,
    HWC_EVENT_BREAKPOINT,
    HWC_EVENT_OTHER_PMU, /* any other PMU that can follow a task, such as msr */
    HWC_EVENT_UNCORE,    /* a PMU with a cpumask: counts a package, never a task */
    HWC_EVENT_POWERCAP,  /* the same, but from files: powercap.h */
};

enum hwc_mode {
    HWC_MODE_USER = 1 << 0,
    HWC_MODE_KERNEL = 1 << 1,
    HWC_MODE_HYPERVISOR = 1 << 2,
};

/* The fields of perf_event_attr that select an event on one PMU. */
struct hwc_encoding {
    uint32_t type;
    uint32_t bp_type;
    uint64_t config;
    uint64_t config1; /* a breakpoint's address */
    uint64_t config2; /* a breakpoint's length */
    /* For HWC_EVENT_CORE on a CPU with several core types, the sysfs type of this one's PMU.
     * Otherwise 0. */
    uint32_t core_pmu;
    /* Bit N: its vendor file lets general counter N count it. 0 if no file says. */
    uint32_t counters;
    /* A sum has a part for each counter that it takes. Those of one core type are neighbours. */
    bool is_part;
    uint32_t weight; /* of a part */
};

struct hwc_modifiers {
    uint8_t modes;     /* enum hwc_mode; 0 if none was given */
    uint8_t precision; /* the number of p's, 0 to 3 */
    uint8_t counter;   /* 1 + the N of picN=; 0 if any will do */
    bool pinned;       /* D */
    bool guest;        /* G */
    bool host;         /* H */
    bool not_idle;     /* I */
    bool most_precise; /* P: as many p's as the PMU takes */
};

struct hwc_event {
    char *name;          /* as spelled in the request, or its name= term */
    const char *generic; /* the usual name of a generic, cache or software event, else NULL */
    char *unit;          /* NULL for a plain count */
    double scale;
    enum hwc_event_kind kind;
    struct hwc_modifiers modifiers; /* its own and its group's */
    unsigned braces;                /* which {group} it is in, from 1; 0 for none */

    /* One for each core type that has the event, or for each part; one in all for other kinds. */
    struct hwc_encoding encodings[HWC_MAX_CORE_TYPES];
    size_t encoding_count;
    bool some_cores_only; /* the CPU has core types that `encodings` leaves out */
    /* For HWC_EVENT_UNCORE, its PMU; or the stem of several, such as uncore_imc, which are summed.
     * The encoding is then that of the first. */
    char boxes[64];

    /* Set if the event is well written but this machine can't give it. Then only `name`,
     * `generic`, `scale`, `modifiers` and `braces` hold. The message leaves out the event's name
     * where "cannot count NAME: " before it reads well. */
    hwcount_error *error;
};

static inline bool hwc_event_is_machine_wide(const struct hwc_event *event)
{
    return event->kind == HWC_EVENT_UNCORE || event->kind == HWC_EVENT_POWERCAP;
}

struct hwc_event_list {
    struct hwc_event *items;
    size_t length;
};

/* Fails only for bad syntax, a passed limit or lack of memory, and then leaves `list` empty.
 * A sum has an `error`. */
hwcount_error *hwc_events_parse(const char *text, struct hwc_event_list *list);

struct hwc_chip;

/* The same, but a sum has its parts. With a `chip` from hwc_chip_load, the events are those of a
 * machine that has it and nothing else: sysfs is not read. */
hwcount_error *hwc_events_parse_for(const struct hwc_chip *chip, const char *text,
                                    struct hwc_event_list *list);

void hwc_events_free(struct hwc_event_list *list);

/* The usual name of a generic, cache or software event, else NULL. Ignores a PMU type in the upper
 * half of `config`. */
const char *hwc_generic_name(uint32_t type, uint64_t config);

/* Whether it is a hardware or cache event, whose code only the kernel knows. */
bool hwc_encoding_is_generic(const struct hwc_encoding *encoding);
