/* From the kernel's records to the file's: a copy of a stack becomes a call chain. */
#pragma once

#include "profile/unwind.h"
#include "record/binaries.h"
#include "record/collector.h"
#include "record/file.h"

/* A sample's size has 16 bits, and its other fields and the kernel's frames need some of them. */
enum { MOST_USER_FRAMES = 4096 };

struct event_tally {
    uint64_t samples, exact;
    uint64_t count; /* that they stand for */
};

struct transcript {
    const struct samplers *samplers;
    struct file *file;
    struct hwc_unwinder *unwinder; /* NULL where we can't unwind */
    struct binaries binaries;

    struct event_tally *events;
    uint64_t stacks[HWC_CHAIN_BROKEN + 1]; /* by how they end */
    uint64_t lost_samples, lost_changes, throttles;
    struct origin latest;
    uint64_t frames[MOST_USER_FRAMES + 1];
};

struct transcript *transcript_new(const struct samplers *samplers, struct file *file,
                                  struct hwc_unwinder *unwinder);
struct consumer transcript_consumer(struct transcript *transcript);

/* Adds the losses that no record has told of: a ring's last, and those before any ring. */
void transcript_finish(struct transcript *transcript);
void transcript_free(struct transcript *transcript);
