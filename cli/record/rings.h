/* The memory through which the kernel hands over records. */
#pragma once

#include "os/cpus.h"
#include "record/layout.h"

struct ring {
    int fd; /* of an idle event that owns it, and so outlasts every target */
    struct perf_event_mmap_page *page;
    const char *data;
    size_t size;
};

/* Changes to tasks and mappings have a ring apart, so that a flood of samples loses none. */
enum ring_kind { RING_CHANGES, RING_SAMPLES, RING_KINDS };

struct rings {
    struct hwc_cpus cpus;
    struct ring *items; /* RING_KINDS for each of `cpus` */
    size_t length;
    bool are_shrunk;     /* from the size that the rate calls for */
    uint32_t stack_size; /* that a sample may copy */
};

/* An event that counts nothing and needs no privilege. */
struct perf_event_attr idle_attr(void);

/* Sets what an event needs to write to the rings. */
void ring_prepare_attr(struct perf_event_attr *attr);

/* On all online CPUs, for that many samples a second on each, as far as the limit on locked memory
 * allows. */
void rings_open(struct rings *rings, uint64_t rate);
void rings_close(struct rings *rings);

/* Whether, even with the smallest copy of the stack, a short delay would lose samples. */
bool rings_are_tight(const struct rings *rings);

const struct ring *rings_find(const struct rings *rings, int cpu, enum ring_kind kind);

void ring_copy(const struct ring *ring, uint64_t position, void *destination, size_t size);

static inline uint64_t ring_word(const struct ring *ring, uint64_t position)
{
    return *(const uint64_t *)(const void *)(ring->data + (position & (ring->size - 1)));
}
