/* Overflow callbacks. Each overflow leaves its address in a ring, and a signal says that there is
 * something to fetch, so none is lost when signals are blocked or merge. */
#include "arch/arch.h"
#include "base/arithmetic.h"
#include "base/options.h"
#include "base/thread_end.h"
#include "count/attributes.h"
#include "count/reader.h"
#include "diagnose/refusal.h"
#include "os/process.h"
#include "sample/signals.h"

#include <pthread.h>
#include <string.h>

enum { RING_PAGES = 4, SHORTEST_CLOCK_PERIOD_NS = 10000, SURELY_LONG_PERIOD = 1000000 };

struct source {
    struct hwc_reader reader;
    uint64_t tail;
};

struct hwcount_sampler {
    hwcount_sampler *next; /* of the same thread */
    pid_t thread;          /* 0 once it has ended */
    bool *this_process;    /* false in a forked child */
    int signal;            /* 0 until it is borrowed */
    volatile bool running;

    uint64_t period, calls;
    hwcount_callback *callback;
    void *context;
    struct source sources[HWC_MAX_CORE_TYPES];
    size_t source_count;
};

struct record {
    struct perf_event_header header;
    uint64_t address;
};

static HWC_THREAD_LOCAL hwcount_sampler *volatile own_samplers;

static int enable(hwcount_sampler *sampler, bool on)
{
    int result = 0;
    for (size_t i = 0; i < sampler->source_count && result == 0; i++)
        result = hwc_reader_enable(&sampler->sources[i].reader, on);
    return result;
}

static void deliver(hwcount_sampler *sampler, struct source *source, void *signal_context)
{
    hwc_page *page = source->reader.counters[0].page;
    const char *ring = (const char *)page + page->data_offset;
    uint64_t head = page->data_head, size = page->data_size;
    if (head - source->tail > size)
        source->tail = head - size;

    /* Notes of throttling are two records long, and no part of one looks like a sample. */
    for (; source->tail < head; source->tail += sizeof(struct record)) {
        struct record record;
        memcpy(&record, ring + (source->tail & (size - 1)), sizeof record);
        if (record.header.type == PERF_RECORD_SAMPLE && record.header.size == sizeof record) {
            sampler->calls++;
            sampler->callback(&(hwcount_sample){record.address, signal_context}, sampler->context);
        }
    }
}

#define FOR_EACH_LIVE(sampler)                                                                     \
    for (hwcount_sampler * (sampler) = own_samplers; (sampler); (sampler) = (sampler)->next)       \
        if (*(sampler)->this_process)

/* All are paused meanwhile, or a callback that outlasts a period would never let the thread on. */
static void on_signal(int signal, siginfo_t *info, void *context)
{
    (void)signal, (void)info;
    int saved = errno;
    FOR_EACH_LIVE (sampler)
        enable(sampler, false);
    FOR_EACH_LIVE (sampler)
        for (size_t i = 0; i < sampler->source_count; i++)
            deliver(sampler, &sampler->sources[i], context);
    FOR_EACH_LIVE (sampler)
        if (sampler->running)
            enable(sampler, true);
    errno = saved;
}

static void unlink_own(const hwcount_sampler *sampler)
{
    for (hwcount_sampler *volatile *link = &own_samplers; *link; link = &(*link)->next) {
        if (*link == sampler) {
            *link = sampler->next;
            return;
        }
    }
}

static void release(hwcount_sampler *sampler)
{
    bool ours = sampler->this_process && *sampler->this_process;
    unlink_own(sampler);
    /* A forked child's copy of the descriptor would keep the signals coming. */
    if (ours)
        enable(sampler, false);
    while (sampler->source_count)
        hwc_reader_close(&sampler->sources[--sampler->source_count].reader, ours);
    if (sampler->signal)
        hwc_signal_return(sampler->signal);
    sampler->signal = 0;
}

static void on_thread_end(void *unused)
{
    (void)unused;
    for (hwcount_sampler *sampler; (sampler = own_samplers);) {
        release(sampler);
        __atomic_store_n(&sampler->thread, 0, __ATOMIC_RELEASE);
    }
}

static struct hwc_thread_end thread_end = {on_thread_end};

__attribute__((destructor)) static void on_unload(void)
{
    hwc_thread_end_cancel(&thread_end);
}

/* Any thread of the child may close them, and could not take them off this one's list. */
static void disown_samplers(void)
{
    own_samplers = NULL;
}

static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, disown_samplers);
}

static int open_source(struct hwc_reader *reader, const struct perf_event_attr *attr, int signal)
{
    *reader = (struct hwc_reader){.source = HWC_SOURCE_GROUP, .ring_pages = RING_PAGES};
    int result = hwc_reader_add(reader, *attr, 0, HWC_ANY_CPU);
    if (result == 0)
        result = hwc_reader_map(reader, 0);
    if (result == 0)
        result = hwc_perf_signal_me(reader->counters[0].fd, signal);
    if (result < 0)
        hwc_reader_close(reader, true);
    return result;
}

static hwcount_error *add_source(hwcount_sampler *sampler, const struct hwc_event *event,
                                 const struct hwc_encoding *encoding)
{
    struct perf_event_attr attr = hwc_event_attr(event, encoding);
    attr.sample_period = sampler->period;
    attr.sample_type = PERF_SAMPLE_IP;
    attr.wakeup_events = 1;
    /* Taking turns would stretch the period unseen. */
    attr.pinned = event->kind == HWC_EVENT_CORE;

    struct hwc_reader *reader = &sampler->sources[sampler->source_count].reader;
    struct hwc_precisions range = hwc_event_precisions(event);
    unsigned precision = range.most;
    int result;
    do {
        attr.precise_ip = precision & HWC_MOST_PRECISE;
        result = open_source(reader, &attr, sampler->signal);
    } while (result < 0 && precision-- > range.least);

    HWC_BARRIER();
    sampler->source_count += result == 0;
    if (result == -ENOBUFS)
        return hwc_explain_locked_memory(RING_PAGES);
    if (result == -EOPNOTSUPP && hwc_event_needs_precision(event) && attr.precise_ip == 1)
        return hwc_error(HWC_CAUSE_UNSUPPORTED, EOPNOTSUPP,
                         "it occurs only for precise samples, which the CPU does not offer here");
    if (result == -EOPNOTSUPP)
        return hwc_error(HWC_CAUSE_UNSUPPORTED, EOPNOTSUPP, "%s",
                         attr.precise_ip ? "the CPU can't sample it so precisely. Fix: use :P"
                                         : "its PMU has no overflow interrupt");
    return result < 0 ? hwc_explain_refusal(&(struct hwc_refusal){-result, event, &attr}) : NULL;
}

static hwcount_error *add_sources(hwcount_sampler *sampler, struct hwc_event *event)
{
    hwcount_error *error = event->error;
    event->error = NULL;
    if (error)
        return error;
    if (event->kind == HWC_EVENT_BREAKPOINT && !HWC_ARCH_CAN_SIGNAL_BREAKPOINTS)
        return hwc_error(HWC_CAUSE_UNSUPPORTED, EOPNOTSUPP,
                         "on this architecture a signal makes a breakpoint fire again");
    if (hwc_event_is_clock(event) && sampler->period < SHORTEST_CLOCK_PERIOD_NS)
        return HWC_BAD_ARGUMENT("a clock's period is at least %d ns", SHORTEST_CLOCK_PERIOD_NS);
    for (size_t i = 0; i < event->encoding_count && !error; i++)
        error = add_source(sampler, event, &event->encodings[i]);
    return error;
}

/* Each delivery causes events of its own. If they fill a period, the thread never gets on. */
static hwcount_error *check_period(const hwcount_sampler *sampler, const struct hwc_event *event,
                                   const char *text)
{
    if (sampler->period >= SURELY_LONG_PERIOD ||
        (event->kind != HWC_EVENT_CORE && event->kind != HWC_EVENT_TRACEPOINT))
        return NULL;
    uint64_t cost = hwc_signal_cost(sampler->signal, text);
    if (sampler->period > 2 * cost)
        return NULL;
    return HWC_BAD_ARGUMENT("each call itself causes about %" PRIu64 ", so the thread would do "
                            "nothing else. Fix: use a period above %" PRIu64,
                            cost, 2 * cost);
}

static hwcount_error *take_event(hwcount_sampler *sampler, const char *text)
{
    struct hwc_event_list events;
    hwcount_error *error = hwc_events_parse(text, &events);
    if (error)
        return error;
    if (events.length != 1)
        error = HWC_BAD_ARGUMENT("a sampler takes one event. Fix: open one for each");
    else if ((error = add_sources(sampler, events.items)) ||
             (error = check_period(sampler, events.items, text)))
        error = hwc_error_within(error, "cannot sample %s", events.items->name);
    hwc_events_free(&events);
    return error;
}

static hwcount_error *fill(hwcount_sampler *sampler, const char *event,
                           const hwcount_sampler_options *given)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    hwcount_sampler_options options = {0};
    hwcount_error *error = hwc_options_take(&options, sizeof options, given);
    if (error || options.flags & ~(uint32_t)HWCOUNT_STOPPED)
        return error ? error : hwc_options_unknown();
    if (!event || !sampler->callback || sampler->period - 1 >= INT64_MAX)
        return HWC_BAD_ARGUMENT(
            "a sampler needs an event, a callback and a period from 1 to 2^63 - 1");

    pthread_once(&once, watch_forks);
    sampler->this_process = hwc_wiped_on_fork_new(sizeof *sampler->this_process);
    if (!sampler->this_process || !hwc_thread_end_watch(&thread_end))
        return hwc_error_no_memory();
    *sampler->this_process = true;

    /* By default SIGURG does nothing, so one that is still pending at exec does no harm. */
    int signal = options.signal ? options.signal : SIGURG;
    if ((error = hwc_signal_borrow(signal, on_signal)))
        return error;
    sampler->signal = signal;
    sampler->next = own_samplers;
    HWC_BARRIER();
    own_samplers = sampler;
    if ((error = take_event(sampler, event)))
        return error;

    int result = options.flags & HWCOUNT_STOPPED ? 0 : hwcount_sampler_start(sampler);
    if (result < 0)
        return hwc_error(HWC_CAUSE_SYSTEM, -result, "cannot start sampling: %s", strerror(-result));
    return NULL;
}

hwcount_sampler *hwcount_sampler_open(const char *event, uint64_t period,
                                      hwcount_callback *callback, void *context,
                                      const hwcount_sampler_options *options, hwcount_error **error)
{
    hwcount_sampler *sampler = malloc(sizeof *sampler);
    if (sampler)
        *sampler = (hwcount_sampler){
            .thread = hwc_thread_id(), .period = period, .callback = callback, .context = context};
    hwcount_error *failure = sampler ? fill(sampler, event, options) : hwc_error_no_memory();
    if (failure)
        hwcount_sampler_close(sampler);
    hwc_error_deliver(failure, error);
    return failure ? NULL : sampler;
}

static bool is_own(const hwcount_sampler *sampler)
{
    FOR_EACH_LIVE (own)
        if (own == sampler)
            return true;
    return false;
}

static int set_running(hwcount_sampler *sampler, bool running)
{
    if (!is_own(sampler))
        return -EPERM;
    sampler->running = running;
    return enable(sampler, running);
}

int hwcount_sampler_start(hwcount_sampler *sampler)
{
    return set_running(sampler, true);
}

int hwcount_sampler_stop(hwcount_sampler *sampler)
{
    return set_running(sampler, false);
}

int hwcount_sampler_set_period(hwcount_sampler *sampler, uint64_t period)
{
    if (!is_own(sampler))
        return -EPERM;
    int result = sampler->running ? -EBUSY : 0;
    for (size_t i = 0; i < sampler->source_count && result == 0; i++) {
        int fd = sampler->sources[i].reader.counters[0].fd;
        result = hwc_perf_set_period(fd, period);
        if (result == 0)
            result = hwc_perf_control(fd, PERF_EVENT_IOC_RESET, 0);
    }
    if (result == 0) {
        sampler->period = period;
        sampler->calls = 0;
    }
    return result;
}

int64_t hwcount_sampler_missed(hwcount_sampler *sampler)
{
    if (!is_own(sampler))
        return -EPERM;
    uint64_t periods = 0;
    for (size_t i = 0; i < sampler->source_count; i++) {
        uint64_t words[sizeof(struct hwc_reading) / sizeof(uint64_t) + 1] = {0};
        struct hwc_reading *reading = (struct hwc_reading *)words;
        int result = hwc_reader_ask_kernel(&sampler->sources[i].reader, reading);
        if (result < 0 || reading->enabled == HWC_EVICTED)
            return result < 0 ? result : -EBUSY;
        periods += reading->counts[0] / sampler->period;
    }
    HWC_BARRIER();
    return (int64_t)hwc_elapsed(periods, sampler->calls);
}

int hwcount_sampler_close(hwcount_sampler *sampler)
{
    if (!sampler)
        return 0;
    pid_t thread = __atomic_load_n(&sampler->thread, __ATOMIC_ACQUIRE);
    if (thread && thread != hwc_thread_id() && *sampler->this_process)
        return -EPERM;
    release(sampler);
    hwc_wiped_on_fork_free(sampler->this_process, sizeof *sampler->this_process);
    free(sampler);
    return 0;
}
