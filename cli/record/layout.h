/* Records as we have the kernel write them. Every event and ring shares these fields. */
#pragma once

#include "profile/perf_data.h"

#include <stdbool.h>
#include <time.h>

#define RECORD_CLOCK CLOCK_MONOTONIC
#define COMMON_FIELDS                                                                              \
    (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU)

struct origin {
    uint32_t pid, tid;
    uint64_t time;
    uint32_t cpu, reserved;
};

/* Ends every record but a sample. */
struct trailer {
    struct origin origin;
    uint64_t id;
};

struct raw_sample {
    struct perf_event_header header;
    uint64_t id, address;
    struct origin origin;
    /* The period, if it varies; the kernel's chain, after its length. Then, if the stack is to be
     * unwound: the user's ABI, and registers unless that is 0; the stack, after its size; and in a
     * ring, the size that is filled. */
    uint64_t rest[];
};

struct sample_layout {
    bool has_period;
    uint64_t register_mask; /* 0 where we can't unwind */
};

static inline size_t whole_words(size_t bytes)
{
    return (bytes + 7) & ~(size_t)7;
}
