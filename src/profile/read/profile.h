/* A recording's samples, added up by stack, thread and event. Addresses have no names yet. */
#pragma once

#include "profile/read/recording.h"

#define HWC_KERNEL_IMAGE "[kernel.kallsyms]"

struct hwc_weight {
    uint64_t samples;
    uint64_t count; /* the sum of their periods: how many events they stand for */
};

static inline void hwc_weight_add(struct hwc_weight *sum, struct hwc_weight more)
{
    sum->samples += more.samples;
    sum->count += more.count;
}

struct hwc_profile_event {
    const char *name;
    bool counts_time; /* in nanoseconds */
    bool is_dummy;    /* there only to carry other records */
    bool can_skid;    /* a counter's interrupt comes late */
    bool has_stacks;
    bool is_twin; /* see HWC_TWIN_SUFFIX */
    const struct hwc_profile_event
        *pair; /* its twin, or the event that it is the twin of; or NULL */
    struct hwc_weight weight;
    uint64_t exact_samples;
    uint64_t period; /* that all its samples have; 0 if they differ */
};

/* A thread that changes its name, as by exec, becomes another. */
struct hwc_thread {
    uint32_t pid, tid;
    const char *name;
};

/* An instruction. For a caller, it is a byte within the call. */
struct hwc_location {
    uint32_t module; /* HWC_NONE if nothing was mapped there */
    uint32_t pid;    /* in anonymous memory; else 0 */
    uint64_t place;  /* the offset in a file or the vDSO; else the address */
};

/* Stacks share their outer parts, and a caller's number is less than its callees'. */
struct hwc_stack {
    uint32_t caller; /* HWC_NONE if this is the outermost frame */
    uint32_t location;
};

struct hwc_tally {
    uint32_t stack, thread, event;
};

struct hwc_profile {
    struct hwc_recording recording;
    struct hwc_profile_event *events;
    size_t event_count;

    HWC_SET(struct hwc_thread) threads;
    HWC_SET(struct hwc_location) locations;
    HWC_SET(struct hwc_stack) stacks;
    HWC_SET(struct hwc_tally) tallies;
    struct hwc_weight *weights; /* of the tallies */
    size_t weight_count;

    bool is_damaged;
    uint64_t lost, throttled;

    /* A symbol of the kernel and where it was, since each boot moves the kernel. */
    const char *kernel_anchor;
    uint64_t kernel_anchor_address;

    struct hwc_strings strings;
    struct hwc_strings notes; /* what a reader of any report should know */
};

/* What tells samples apart, beside their event and address. Each costs time and memory. */
enum hwc_keep { HWC_KEEP_STACKS = 1 << 0, HWC_KEEP_THREADS = 1 << 1 };

/* Fails if nothing can be read. Free it even then. */
hwcount_error *hwc_profile_read(struct hwc_profile *profile, const char *path, unsigned keep);
void hwc_profile_free(struct hwc_profile *profile);

/* NULL for HWC_NONE. */
struct hwc_module *hwc_profile_module(const struct hwc_profile *profile, uint32_t module);
