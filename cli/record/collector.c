#include "record/collector.h"

#include "common/child.h"
#include "record/rounds.h"

#include <errno.h>
#include <poll.h>
#include <sched.h>
#include <sys/eventfd.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    LONGEST_WAIT_MS = 10, /* the files of a process in a container go with it */
    ROUND_NS = 50000000,
    ROUND_BYTES = 1 << 20, /* so that it is still in the cache when it is unwound */
    READY_ROUNDS = 8,
    SHORT_SLICE_NS = 100000,
};

struct collector {
    const struct rings *rings;
    struct sample_layout layout;
    struct consumer consumer;
    pthread_t collecting, consuming;
    int stop; /* an eventfd */
    struct rounds rounds;
};

static struct perf_event_header header_at(const struct ring *ring, uint64_t position)
{
    struct perf_event_header header;
    ring_copy(ring, position, &header, sizeof header);
    return header;
}

static uint64_t time_at(const struct ring *ring, uint64_t position)
{
    struct perf_event_header header = header_at(ring, position);
    size_t origin = header.type == PERF_RECORD_SAMPLE ? offsetof(struct raw_sample, origin)
                                                      : header.size - sizeof(struct trailer);
    return ring_word(ring, position + origin + offsetof(struct origin, time));
}

static uint64_t ring_head(const struct ring *ring)
{
    return __atomic_load_n(&ring->page->data_head, __ATOMIC_ACQUIRE);
}

static uint64_t newest_time(const struct rings *rings)
{
    uint64_t newest = 0;
    for (const struct ring *ring = rings->items; ring < rings->items + rings->length; ring++) {
        for (uint64_t at = ring->page->data_tail, head = ring_head(ring); at < head;
             at += header_at(ring, at).size) {
            uint64_t time = time_at(ring, at);
            newest = time > newest ? time : newest;
        }
    }
    return newest;
}

static void copy_whole(const struct ring *ring, uint64_t start, size_t size, struct bytes *records)
{
    ring_copy(ring, start, bytes_extend(records, size), size);
}

static void copy_sample(const struct ring *ring, uint64_t start, size_t whole,
                        struct sample_layout layout, struct bytes *records)
{
    const size_t word = sizeof(uint64_t);
    uint64_t at = start + sizeof(struct raw_sample) + layout.has_period * word;
    at += (1 + ring_word(ring, at)) * word;
    if (at == start + whole) {
        copy_whole(ring, start, whole, records);
        return;
    }
    size_t registers = ring_word(ring, at) ? (size_t)__builtin_popcountll(layout.register_mask) : 0;
    at += (1 + registers) * word;
    uint64_t reserved = ring_word(ring, at);
    uint64_t filled = reserved ? ring_word(ring, at + word + reserved) : 0;

    size_t size = at - start + word + whole_words(filled);
    struct perf_event_header *copy = bytes_extend(records, size);
    ring_copy(ring, start, copy, size);
    copy->size = (uint16_t)size;
    memcpy((char *)copy + (at - start), &filled, word);
}

static void drain(const struct ring *ring, struct sample_layout layout, uint64_t limit,
                  struct round *round)
{
    for (uint64_t at = ring->page->data_tail, head = ring_head(ring); at < head;) {
        struct entry entry = {time_at(ring, at), round->records.length};
        if (entry.time > limit)
            return;
        bytes_add(&round->entries, &entry, sizeof entry);
        struct perf_event_header header = header_at(ring, at);
        round->has_mapping |= header.type == PERF_RECORD_MMAP2;
        if (header.type == PERF_RECORD_SAMPLE)
            copy_sample(ring, at, header.size, layout, &round->records);
        else
            copy_whole(ring, at, header.size, &round->records);
        at += header.size;
        __atomic_store_n(&ring->page->data_tail, at, __ATOMIC_RELEASE);
    }
}

/* Whatever led to a record that the first pass sees, such as the mapping under a sample, is in some
 * ring by the second. */
static void drain_all(const struct collector *collector, struct round *round)
{
    const struct rings *rings = collector->rings;
    uint64_t limit = newest_time(rings);
    for (size_t i = 0; i < rings->length; i++)
        drain(&rings->items[i], collector->layout, limit, round);
}

/* Among hundreds of busy threads, a fair share is too little. Only the calling thread changes, and
 * only if the user may. */
static void ask_for_larger_share(void)
{
    setpriority(PRIO_PROCESS, 0, PRIO_MIN);
}

/* Since Linux 6.12, any thread may ask for short slices, and then runs sooner after it wakes. */
static void ask_for_prompt_wakeups(void)
{
    struct {
        uint32_t size, policy;
        uint64_t flags;
        int32_t nice;
        uint32_t priority;
        uint64_t runtime, deadline, period;
    } attr = {sizeof attr, SCHED_OTHER, .nice = getpriority(PRIO_PROCESS, 0),
              .runtime = SHORT_SLICE_NS};
    if (sched_getscheduler(0) == SCHED_OTHER)
        syscall(SYS_sched_setattr, 0, &attr, 0);
}

/* The consumer is woken while the collector has the spare CPU, and would take the target's. */
static void wake_without_preempting(void)
{
    if (sched_getscheduler(0) == SCHED_OTHER)
        sched_setscheduler(0, SCHED_BATCH, &(struct sched_param){0});
}

static void *collect(void *argument)
{
    struct collector *collector = argument;
    size_t count = collector->rings->length;
    struct pollfd *watched = allocate(count + 1, sizeof *watched);
    for (size_t i = 0; i < count; i++)
        watched[i] = (struct pollfd){collector->rings->items[i].fd, POLLIN};
    watched[count] = (struct pollfd){collector->stop, POLLIN};
    ask_for_larger_share();
    ask_for_prompt_wakeups();
    struct round *round = rounds_send(&collector->rounds, NULL);
    for (uint64_t due = 0; !watched[count].revents;) {
        poll(watched, count + 1, LONGEST_WAIT_MS);
        drain_all(collector, round);
        /* Each wakeup of the consumer may take a CPU from the target. */
        uint64_t now = monotonic_ns();
        size_t size = round->records.length;
        if (size && (round->has_mapping || now >= due || size >= ROUND_BYTES)) {
            round = rounds_send(&collector->rounds, round);
            due = now + ROUND_NS;
        }
    }
    rounds_close(&collector->rounds, round);
    free(watched);
    return NULL;
}

static int earliest_first(const void *a, const void *b)
{
    const struct entry *x = a, *y = b;
    if (x->time != y->time)
        return x->time < y->time ? -1 : 1;
    return (x->offset > y->offset) - (x->offset < y->offset);
}

static void *consume(void *argument)
{
    struct collector *collector = argument;
    struct consumer consumer = collector->consumer;
    ask_for_larger_share();
    wake_without_preempting();
    for (struct round *round = NULL; (round = rounds_receive(&collector->rounds, round));) {
        struct entry *entries = (void *)round->entries.data;
        size_t count = round->entries.length / sizeof *entries;
        if (!count)
            continue;
        qsort(entries, count, sizeof *entries, earliest_first);
        for (size_t i = 0; i < count; i++)
            consumer.take(consumer.context, (void *)(round->records.data + entries[i].offset));
        consumer.end_round(consumer.context);
    }
    return NULL;
}

struct collector *collector_start(const struct rings *rings, struct sample_layout layout,
                                  struct consumer consumer)
{
    struct collector *collector = allocate(1, sizeof *collector);
    *collector = (struct collector){rings, layout, consumer, .stop = eventfd(0, EFD_CLOEXEC)};
    rounds_init(&collector->rounds);
    /* A burst may come at once, while the consumer is still reading tables. */
    for (int i = 0; rings_are_tight(rings) && i < READY_ROUNDS; i++)
        rounds_add_spare(&collector->rounds, 2 * ROUND_BYTES);
    int errnum = collector->stop < 0
                     ? errno
                     : pthread_create(&collector->collecting, NULL, collect, collector);
    if (errnum || (errnum = pthread_create(&collector->consuming, NULL, consume, collector)))
        fail("cannot start a thread to collect samples: %s", strerror(errnum));
    return collector;
}

void collector_finish(struct collector *collector)
{
    eventfd_write(collector->stop, 1);
    pthread_join(collector->collecting, NULL);
    pthread_join(collector->consuming, NULL);
    close(collector->stop);
    rounds_free(&collector->rounds);
    free(collector);
}
