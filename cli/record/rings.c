#include "record/rings.h"

#include "common/fail.h"
#include "diagnose/refusal.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    SMALLEST_RING = 32 << 10,
    USUAL_RING = 4 << 20,
    LARGEST_RING = 64 << 20,
    LARGEST_TOTAL = 512 << 20,
    CHANGES_DIVISOR = 16,
};

/* Every sample takes the whole size of its stack in the ring, however little of it is filled. */
enum {
    SMALLEST_STACK = 8 << 10,
    LARGEST_STACK = (64 << 10) - 8,
    FEWEST_IN_RING = 16,
    USUAL_DELAY_MS = 4, /* before the collector runs */
    LONG_DELAY_MS = 16,
};

void ring_prepare_attr(struct perf_event_attr *attr)
{
    attr->size = sizeof *attr;
    attr->sample_type = COMMON_FIELDS;
    attr->sample_id_all = attr->use_clockid = attr->disabled = true;
    attr->clockid = RECORD_CLOCK;
}

struct perf_event_attr idle_attr(void)
{
    struct perf_event_attr attr = {.type = PERF_TYPE_SOFTWARE,
                                   .config = PERF_COUNT_SW_DUMMY,
                                   .exclude_kernel = true,
                                   .exclude_hv = true};
    ring_prepare_attr(&attr);
    return attr;
}

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

static int open_owner(int cpu, size_t wake_after)
{
    struct perf_event_attr attr = idle_attr();
    attr.watermark = true;
    attr.wakeup_watermark = (uint32_t)wake_after;
    int fd = hwc_perf_open(&attr, 0, cpu, HWC_NO_GROUP);
    if (fd >= 0)
        return fd;
    hwcount_error *error = hwc_explain_refusal(
        &(struct hwc_refusal){-fd, &(struct hwc_event){.kind = HWC_EVENT_SOFTWARE}, &attr});
    fail("cannot sample: %s", error->message);
}

/* False if there is not that much memory to lock. */
static bool add_ring(struct rings *rings, int cpu, size_t size, size_t wake_after)
{
    size_t page_size = (size_t)getpagesize();
    size = size < page_size ? page_size : size;
    int fd = open_owner(cpu, wake_after);
    void *memory = mmap(NULL, page_size + size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (memory == MAP_FAILED) {
        if (errno != EPERM && errno != ENOMEM)
            fail("cannot map a ring for samples: %s", strerror(errno));
        hwc_perf_close(fd);
        return false;
    }
    rings->items[rings->length++] = (struct ring){fd, memory, (char *)memory + page_size, size};
    return true;
}

static void drop_rings(struct rings *rings)
{
    while (rings->length) {
        const struct ring *ring = &rings->items[--rings->length];
        munmap(ring->page, (size_t)getpagesize() + ring->size);
        hwc_perf_close(ring->fd);
    }
}

static bool add_rings(struct rings *rings, size_t size)
{
    size_t usual = smaller(size, USUAL_RING), changes = usual / CHANGES_DIVISOR;
    /* Each wakeup costs the target as much as a sample does. */
    size_t wake_after = rings->are_shrunk ? usual / 4 : usual / 2;
    for (size_t i = 0; i < rings->cpus.length; i++)
        if (!add_ring(rings, rings->cpus.items[i], changes, changes / 4) ||
            !add_ring(rings, rings->cpus.items[i], size, wake_after))
            return false;
    return true;
}

static size_t wanted_size(uint64_t rate)
{
    size_t size = USUAL_RING;
    while (size < LARGEST_RING && size / LARGEST_STACK < rate * LONG_DELAY_MS / 1000)
        size *= 2;
    return size;
}

static uint32_t stack_size_for(size_t ring_size, uint64_t rate)
{
    uint64_t held = rate * USUAL_DELAY_MS / 1000;
    size_t size = whole_words(ring_size / (held > FEWEST_IN_RING ? held : FEWEST_IN_RING));
    return size < SMALLEST_STACK ? SMALLEST_STACK : (uint32_t)smaller(size, LARGEST_STACK);
}

void rings_open(struct rings *rings, uint64_t rate)
{
    *rings = (struct rings){0};
    must_succeed(hwc_cpus_choose(&rings->cpus, NULL));
    size_t cpus = rings->cpus.length;
    rings->items = allocate(RING_KINDS * cpus, sizeof *rings->items);
    for (size_t size = wanted_size(rate); size >= SMALLEST_RING; size /= 2) {
        rings->stack_size = stack_size_for(size, rate);
        if (size * cpus <= LARGEST_TOTAL && add_rings(rings, size))
            return;
        drop_rings(rings);
        rings->are_shrunk = true;
    }
    /* In its unit, which is a ring of one page. */
    size_t needed = cpus * (RING_KINDS + SMALLEST_RING / (size_t)getpagesize() / 2);
    fail("cannot sample: %s", hwc_explain_locked_memory(needed)->message);
}

void rings_close(struct rings *rings)
{
    drop_rings(rings);
    free(rings->items);
    free(rings->cpus.items);
}

bool rings_are_tight(const struct rings *rings)
{
    return rings->stack_size == SMALLEST_STACK;
}

const struct ring *rings_find(const struct rings *rings, int cpu, enum ring_kind kind)
{
    for (size_t i = 0; i < rings->cpus.length; i++)
        if (rings->cpus.items[i] == cpu)
            return &rings->items[RING_KINDS * i + kind];
    fail("CPU %d has gone offline", cpu);
}

void ring_copy(const struct ring *ring, uint64_t position, void *destination, size_t size)
{
    size_t start = position & (ring->size - 1);
    size_t first = size < ring->size - start ? size : ring->size - start;
    memcpy(destination, ring->data + start, first);
    memcpy((char *)destination + first, ring->data, size - first);
}
