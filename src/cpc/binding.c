#include "cpc/binding.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static struct binding *new_binding(uint64_t set_serial, size_t length)
{
    struct binding *binding = calloc(1, sizeof *binding + length * sizeof *binding->counters);
    if (binding)
        binding->set_serial = set_serial;
    return binding;
}

static struct binding *with_counter(struct binding *binding, const char *spelling, uint64_t preset,
                                    bool notifies)
{
    char *copy = strdup(spelling);
    if (!copy) {
        binding_free(binding);
        return NULL;
    }
    binding->counters[binding->length++] =
        (struct counter){copy, preset, preset, notifies, .binding = binding};
    return binding;
}

struct binding *binding_of_set(const cpc_set_t *set)
{
    struct binding *binding = new_binding(set->serial, set->length);
    for (const struct request *request = set->requests; binding && binding->length < set->length;
         request++)
        binding = with_counter(binding, request->spelling, request->preset,
                               request->flags & CPC_OVF_NOTIFY_EMT);
    return binding;
}

struct binding *binding_like(const struct binding *pattern)
{
    struct binding *binding = new_binding(pattern->set_serial, pattern->length);
    for (const struct counter *counter = pattern->counters;
         binding && binding->length < pattern->length; counter++)
        binding = with_counter(binding, counter->spelling, counter->preset, counter->notifies);
    if (binding)
        binding->inherited_by_threads = pattern->inherited_by_threads;
    return binding;
}

void binding_free(struct binding *binding)
{
    if (!binding)
        return;
    for (size_t i = 0; i < binding->length; i++) {
        hwcount_sampler_close(binding->counters[i].sampler);
        free(binding->counters[i].spelling);
    }
    if (binding->is_for_cpu && binding->process == getpid())
        sched_setaffinity(0, sizeof binding->former_cpus, &binding->former_cpus);
    hwcount_snapshot_free(binding->now);
    hwcount_close(binding->set);
    free(binding);
}

int binding_enable(struct binding *binding, bool on)
{
    binding->running = on;
    int result = on ? hwcount_start(binding->set) : hwcount_stop(binding->set);
    for (size_t i = 0; i < binding->length && result == 0; i++) {
        hwcount_sampler *sampler = binding->counters[i].sampler;
        if (sampler)
            result = on ? hwcount_sampler_start(sampler) : hwcount_sampler_stop(sampler);
    }
    return result;
}

static void signal_overflow(const struct binding *binding, void *address)
{
    siginfo_t info = {.si_signo = SIGEMT, .si_code = EMT_CPCOVF};
    info.si_addr = address;
    syscall(SYS_rt_tgsigqueueinfo, binding->process, _lwp_self(), SIGEMT, &info);
}

/* SIGEMT waits until the sampler's handler returns, and so interrupts the program itself. */
static void on_overflow(const hwcount_sample *sample, void *context)
{
    struct counter *counter = context;
    struct binding *binding = counter->binding;
    bool is_news = binding->running && !counter->has_wrapped;
    counter->has_wrapped = true;
    if (!is_news)
        return;
    binding_enable(binding, false);
    signal_overflow(binding, (void *)sample->address);
}

void binding_greet_heir(struct binding *binding, void *address)
{
    bool notifies = false;
    for (size_t i = 0; i < binding->length; i++) {
        struct counter *counter = &binding->counters[i];
        notifies |= counter->notifies;
        if (counter->notifies)
            counter->start = UINT64_MAX;
    }
    if (notifies && binding_enable(binding, false) == 0 && hwcount_reset(binding->set) == 0)
        signal_overflow(binding, address);
}

/* A counter overflows as it passes 2^64. Further off than the kernel can count is never. */
static uint64_t period_of(const struct counter *counter)
{
    return counter->start > (uint64_t)INT64_MAX + 1 ? 0 - counter->start : INT64_MAX;
}

static hwcount_set *open_set(const struct binding *binding, hwcount_options options,
                             const char *clock, hwcount_error **error)
{
    char *events = NULL;
    size_t size;
    FILE *stream = open_memstream(&events, &size);
    for (size_t i = 0; stream && i < binding->length; i++)
        fprintf(stream, "%s,", binding->counters[i].spelling);
    if (stream) {
        fputs(clock, stream);
        fclose(stream);
    }
    options.size = sizeof options;
    options.flags = HWCOUNT_PINNED | HWCOUNT_STOPPED;
    hwcount_set *set = hwcount_open(events, &options, error);
    free(events);
    return set;
}

bool binding_open(struct binding *binding, hwcount_options options, hwcount_error **error)
{
    binding->process = getpid();
    binding->set = open_set(binding, options, "", error);
    /* A hardware event keeps time itself, and a clock would blur the cost of a sample. */
    while (binding->set && binding->timekeeper < binding->length &&
           !hwcount_event(binding->set, binding->timekeeper)->turn)
        binding->timekeeper++;
    if (binding->timekeeper == binding->length) {
        hwcount_close(binding->set);
        binding->set = open_set(binding, options, "cpu-clock", error);
    }
    binding->now = hwcount_snapshot_new(binding->set);
    bool opened = binding->now && hwcount_turn_count(binding->set) <= 1;
    for (size_t i = 0; opened && i < binding->length; i++) {
        struct counter *counter = &binding->counters[i];
        hwcount_sampler_options stopped = {sizeof stopped, .flags = HWCOUNT_STOPPED};
        if (counter->notifies)
            counter->sampler = hwcount_sampler_open(counter->spelling, period_of(counter),
                                                    on_overflow, counter, &stopped, error);
        opened = counter->sampler || !counter->notifies;
    }
    /* A request that notifies takes two counters, and only running shows whether it has both. */
    opened = opened && binding_enable(binding, true) == 0;
    for (size_t i = 0; opened && i < binding->length; i++)
        opened = !binding->counters[i].sampler ||
                 hwcount_sampler_missed(binding->counters[i].sampler) >= 0;
    return opened;
}

static uint64_t active_ns(const struct binding *binding)
{
    hwcount_value time = hwcount_delta(NULL, binding->now, binding->timekeeper);
    return binding->earlier_active_ns +
           (binding->timekeeper < binding->length ? time.enabled_ns : time.count);
}

int binding_restart(struct binding *binding)
{
    int result = binding_enable(binding, false);
    if (result == 0 && (result = hwcount_read(binding->set, binding->now)) == 0) {
        binding->earlier_active_ns = active_ns(binding);
        result = hwcount_reset(binding->set);
    }
    for (size_t i = 0; i < binding->length && result == 0; i++) {
        struct counter *counter = &binding->counters[i];
        counter->start = counter->preset;
        counter->has_wrapped = false;
        if (counter->sampler)
            result = hwcount_sampler_set_period(counter->sampler, period_of(counter));
    }
    return result < 0 ? result : binding_enable(binding, true);
}

int binding_sample(struct binding *binding, cpc_buf_t *buffer)
{
    int result = hwcount_read(binding->set, binding->now);
    for (size_t i = 0; i < binding->length && result == 0; i++) {
        hwcount_value value = hwcount_delta(NULL, binding->now, i);
        buffer->values[i] = binding->counters[i].start + value.count;
        /* This API has no word for an estimate. */
        result = value.status == HWCOUNT_COUNTED ? 0 : -EAGAIN;
    }
    buffer->time = gethrtime();
    buffer->active_ns = active_ns(binding);
    return result == -ECHILD ? -EINVAL : result;
}
