/* What `hwcount stat` found, and the formats that show it. */
#pragma once

#include "common/grid.h"
#include "common/output.h"
#include "common/task.h"
#include "stat/exposition.h"
#include "stat/request.h"

#include <hwcount.h>

enum { REPORT_SCHEMA = 1 };

struct label {
    char *name;
    char *unit;
    const char *generic;
    const char *mode;
    double scale;
    uint32_t turn;
    bool from_rusage; /* the total is the kernel's account of the command, not a counter */
    bool machine_wide;
    bool simulable; /* --simulate was not given, and would count it */
};

struct labels {
    struct label *items;
    size_t length;
    size_t added;             /* of those, the last so many are counted only for -M */
    struct binding *bindings; /* ratios.h */
    size_t binding_count;
};

struct thread_counts {
    pid_t id;
    char name[TASK_NAME_SIZE];
    hwcount_value *values;
};

/* A cgroup, socket, core or CPU. */
struct part {
    enum part_kind kind;
    const char *cgroup;
    hwcount_cpu_info where; /* of one of its CPUs */
    hwcount_value *values;
};

/* The number of the socket, core or CPU that it is, or is in. */
static inline int part_number(const struct part *part, enum part_kind kind)
{
    return kind == PART_CPU    ? part->where.id
           : kind == PART_CORE ? part->where.core
                               : part->where.socket;
}

enum resource { ELAPSED, USER_TIME, SYSTEM_TIME, PEAK_MEMORY, RESOURCE_COUNT };

/* One run or one interval. Arrays of values have one for each label. */
struct measurement {
    hwcount_value *values;
    struct thread_counts *threads;
    size_t thread_count;
    struct part *parts; /* cgroups first */
    size_t part_count;
    uint64_t resources[RESOURCE_COUNT]; /* in nanoseconds and bytes */
    bool has_usage;                     /* without it, only ELAPSED is known */
    uint64_t counted_ns;                /* ELAPSED, less any delay */
    bool simulated;                     /* no resource is known, since all were Valgrind's */
};

struct spread {
    uint64_t min, max;
    double stddev;
};

/* Zero is a view of none. */
struct region_view {
    const hwcount_region_report *report;
    const hwcount_region *first;
    const hwcount_region_problem *problems;
    struct labels labels;  /* of the regions' events, which by default are not the totals' */
    hwcount_value *values; /* room for one region's */
};

struct report {
    const struct request *request;
    const struct labels *labels;
    const struct measurement *measurement;
    struct region_view regions;

    unsigned interval; /* from 1; 0 for the totals */
    uint64_t time_ns;  /* at the end of an interval, since the start */

    /* The rest is for totals. With several runs, the measurement holds medians. */
    unsigned runs;
    const struct spread *spreads; /* for each label; NULL for a single run */
    struct spread resource_spreads[RESOURCE_COUNT];
    bool command_ended;
    int wait_status;
};

struct printer {
    struct output output;
    unsigned reports;      /* printed so far */
    struct grid intervals; /* keeps a table's columns steady from one interval to the next */
    bool has_heading;
    struct exposition exposition;
};

struct format {
    void (*print)(struct printer *printer, FILE *stream, const struct report *report);
};

extern const struct format table_format, json_format, csv_format, prometheus_format;

/* False if it could not be written. */
static inline bool print_report(struct printer *printer, const struct report *report)
{
    report->request->format->print(printer, output_begin(&printer->output), report);
    printer->reports++;
    return output_end(&printer->output);
}

static inline bool resource_is_known(const struct measurement *measurement, enum resource resource)
{
    return !measurement->simulated && (resource == ELAPSED || measurement->has_usage);
}

/* As tables call it. */
static inline const char *resource_name(enum resource resource)
{
    static const char *const names[] = {"elapsed", "user time", "system time", "peak memory"};
    return names[resource];
}

/* As JSON and CSV call it. */
static inline const char *resource_key(enum resource resource)
{
    static const char *const keys[] = {"elapsed_ns", "user_ns", "system_ns", "max_rss_bytes"};
    return keys[resource];
}
