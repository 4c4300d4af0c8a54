#include "record/samplers.h"

#include "base/array.h"
#include "common/fail.h"
#include "common/task.h"
#include "count/attributes.h"
#include "diagnose/access.h"
#include "os/process.h"
#include "record/choice.h"

#include <errno.h>
#include <string.h>
#include <sys/ioctl.h>

enum { ATTACH_ATTEMPTS = 10 };

static const struct hwc_event idle_event = {.name = (char[]){"the target"},
                                            .kind = HWC_EVENT_SOFTWARE};

static void follow_target(struct perf_event_attr *attr, const struct samplers *samplers)
{
    const struct request *request = samplers->request;
    attr->inherit = request->scope == SCOPE_COMMAND || request->scope == SCOPE_PROCESSES;
    attr->enable_on_exec = request->scope == SCOPE_COMMAND && !request->delay_ns;
    attr->read_format =
        PERF_FORMAT_TOTAL_TIME_RUNNING | (samplers->kernel_counts_losses ? HWC_FORMAT_LOST : 0);
}

static struct perf_event_attr tracker_attr(const struct samplers *samplers)
{
    struct perf_event_attr attr = idle_attr();
    follow_target(&attr, samplers);
    attr.mmap = attr.mmap2 = attr.comm = attr.comm_exec = attr.task = true;
#ifdef PERF_RECORD_MISC_MMAP_BUILD_ID
    attr.build_id = true;
    attr.build_id = kernel_takes(&attr);
#endif
    attr.inherit = samplers->request->scope != SCOPE_CPUS;
    attr.enable_on_exec = samplers->request->scope == SCOPE_COMMAND;
    return attr;
}

static struct perf_event_attr sampling_attr(const struct samplers *samplers,
                                            const struct sampler *sampler,
                                            const struct hwc_encoding *encoding)
{
    const struct hwc_event *event = sampler->event;
    struct perf_event_attr attr = hwc_event_attr(event, encoding);
    ring_prepare_attr(&attr);
    follow_target(&attr, samplers);
    /* A clock's samples have modes, though its count has none. */
    if (hwc_event_is_clock(event) && event->modifiers.modes) {
        attr.exclude_user = !(event->modifiers.modes & HWC_MODE_USER);
        attr.exclude_kernel = !(event->modifiers.modes & HWC_MODE_KERNEL);
    }
    /* Asked for a fixed period's value, a software event would sample every occurrence. */
    attr.freq = samplers->layout.has_period;
    attr.sample_period = attr.freq ? samplers->request->frequency : samplers->request->period;
    attr.sample_type |= PERF_SAMPLE_CALLCHAIN | (attr.freq ? PERF_SAMPLE_PERIOD : 0);
    /* Recent kernels refuse an ordinary user who leaves this unsaid. */
    attr.exclude_callchain_kernel = attr.exclude_kernel;
    if (sampler->is_twin) {
        attr.exclude_callchain_kernel = attr.exclude_callchain_user = true;
    } else if (samplers->layout.register_mask) {
        attr.sample_type |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
        attr.sample_regs_user = samplers->layout.register_mask;
        attr.sample_stack_user = samplers->rings->stack_size;
        attr.exclude_callchain_user = true;
    }
    return attr;
}

/* A CPU with several core types takes only the encoding of its own. */
static bool suits_cpu(const struct hwc_event *event, const struct hwc_encoding *encoding, int cpu)
{
    if (!encoding->core_pmu)
        return true;
    struct perf_event_attr attr = hwc_event_attr(event, encoding);
    attr.disabled = true;
    int fd = hwc_perf_open(&attr, 0, cpu, HWC_NO_GROUP);
    if (fd >= 0)
        hwc_perf_close(fd);
    return fd != -ENOENT;
}

static void sample_task(struct samplers *samplers, pid_t task)
{
    const struct hwc_cpus *cpus = &samplers->request->cpus;
    for (const int *cpu = cpus->items; cpu < cpus->items + cpus->length; cpu++) {
        sampler_open(&samplers->witness, samplers->witness.attr, task, *cpu, NULL);
        const struct ring *ring = rings_find(samplers->rings, *cpu, RING_SAMPLES);
        for (size_t i = 0; i < samplers->length; i++) {
            struct sampler *sampler = &samplers->items[i];
            const struct hwc_encoding *encodings = sampler->event->encodings;
            for (size_t j = 0; j < sampler->event->encoding_count; j++)
                if (suits_cpu(sampler->event, &encodings[j], *cpu))
                    sampler_open(sampler, sampling_attr(samplers, sampler, &encodings[j]), task,
                                 *cpu, ring);
        }
    }
}

/* On every CPU, since what is mapped on one may run on another. */
static void track_task(struct samplers *samplers, pid_t task)
{
    const struct rings *rings = samplers->rings;
    for (size_t i = 0; i < rings->cpus.length; i++)
        sampler_open(&samplers->tracker, samplers->tracker.attr, task, rings->cpus.items[i],
                     &rings->items[RING_KINDS * i + RING_CHANGES]);
}

static void detach(struct samplers *samplers)
{
    for (size_t i = 0; i < samplers->length; i++)
        sampler_close(&samplers->items[i]);
    sampler_close(&samplers->tracker);
    sampler_close(&samplers->witness);
}

/* All threads of the targets' processes: any of them may map what another runs. */
static struct hwc_thread_ids list_threads(const struct request *request)
{
    struct hwc_thread_ids all = {0};
    for (size_t i = 0; i < request->target_count; i++) {
        pid_t process = task_process(request->targets[i].id);
        bool is_listed = false;
        for (size_t j = 0; j < i; j++)
            is_listed |= task_process(request->targets[j].id) == process;
        struct hwc_thread_ids threads = {0};
        int result = is_listed ? 0 : hwc_process_threads(process, &threads);
        if (result < 0 && result != -ESRCH)
            fail("cannot list the threads of process %d: %s", process, strerror(-result));
        for (size_t j = 0; j < threads.length; j++)
            *(pid_t *)must_have(HWC_APPEND(all.items, all.length)) = threads.items[j];
        free(threads.items);
    }
    return all;
}

/* Both lists have the same order. */
static bool is_part_of(const struct hwc_thread_ids *part, const struct hwc_thread_ids *whole)
{
    size_t found = 0;
    for (size_t i = 0; i < whole->length && found < part->length; i++)
        found += whole->items[i] == part->items[found];
    return found == part->length;
}

/* Nothing tells whether a thread born meanwhile has inherited the events, so we start over. */
static void attach_running(struct samplers *samplers)
{
    const struct request *request = samplers->request;
    for (int attempt = 0; attempt < ATTACH_ATTEMPTS; attempt++) {
        detach(samplers);
        struct hwc_thread_ids before = list_threads(request);
        for (size_t i = 0; i < before.length; i++) {
            track_task(samplers, before.items[i]);
            if (request->scope == SCOPE_PROCESSES)
                sample_task(samplers, before.items[i]);
        }
        struct hwc_thread_ids after = list_threads(request);
        samplers->may_miss_threads = !is_part_of(&after, &before);
        free(before.items);
        free(after.items);
        if (!samplers->may_miss_threads)
            break;
    }
    for (size_t i = 0; request->scope == SCOPE_THREADS && i < request->target_count; i++)
        sample_task(samplers, request->targets[i].id);
}

static void attach_cpus(struct samplers *samplers)
{
    const struct request *request = samplers->request;
    pid_t task = request->cgroup < 0 ? HWC_ANY_TASK : hwc_cgroup_task(request->cgroup);
    must_succeed(hwc_find_cpu_denied(request->cpus.items[0]));
    if (request->cgroup >= 0)
        must_succeed(hwc_find_cgroup_unusable(task, request->cpus.items[0]));
    /* A task may join the cgroup with what it has mapped outside. */
    track_task(samplers, HWC_ANY_TASK);
    sample_task(samplers, task);
}

static void index_ids(struct samplers *samplers, size_t position)
{
    const struct sampler *sampler = &samplers->items[position];
    if (!sampler->fd_count)
        fail("cannot sample %s: %s", sampler->name,
             samplers->witness.fd_count ? "none of these CPUs has it" : "the target has ended");
    for (size_t i = 0; i < sampler->fd_count; i++) {
        uint64_t id = 0;
        if (ioctl(sampler->fds[i], PERF_EVENT_IOC_ID, &id) < 0 ||
            !hwc_id_map_put(&samplers->by_id, id, position))
            fail("cannot sample %s: %s", sampler->name, strerror(errno));
    }
}

void samplers_open(struct samplers *samplers, const struct request *request,
                   const struct rings *rings, uint64_t register_mask, pid_t child)
{
    *samplers = (struct samplers){request, rings, {request->frequency != 0, register_mask}};
    samplers->items = choose_samplers(request, &samplers->length);

    samplers->witness = (struct sampler){&idle_event, idle_event.name, .attr = idle_attr()};
    samplers->witness.attr.read_format = HWC_FORMAT_LOST;
    samplers->kernel_counts_losses = kernel_takes(&samplers->witness.attr);
    follow_target(&samplers->witness.attr, samplers);
    samplers->tracker =
        (struct sampler){&idle_event, idle_event.name, .attr = tracker_attr(samplers)};

    if (request->scope == SCOPE_COMMAND) {
        track_task(samplers, child);
        sample_task(samplers, child);
    } else {
        (request->scope == SCOPE_CPUS ? attach_cpus : attach_running)(samplers);
        sampler_control(&samplers->tracker, PERF_EVENT_IOC_ENABLE);
    }
    for (size_t i = 0; i < samplers->length; i++)
        index_ids(samplers, i);
}

/* The witness runs within the others' time, so that it finds no gap where there is none. */
void samplers_start(const struct samplers *samplers)
{
    for (size_t i = 0; i < samplers->length; i++)
        sampler_control(&samplers->items[i], PERF_EVENT_IOC_ENABLE);
    sampler_control(&samplers->witness, PERF_EVENT_IOC_ENABLE);
}

void samplers_stop(const struct samplers *samplers)
{
    sampler_control(&samplers->witness, PERF_EVENT_IOC_DISABLE);
    for (size_t i = 0; i < samplers->length; i++)
        sampler_control(&samplers->items[i], PERF_EVENT_IOC_DISABLE);
    sampler_control(&samplers->tracker, PERF_EVENT_IOC_DISABLE);
}

void samplers_close(struct samplers *samplers)
{
    detach(samplers);
    free(samplers->items);
    hwc_id_map_free(&samplers->by_id);
}

bool samplers_see_kernel(const struct samplers *samplers)
{
    for (size_t i = 0; i < samplers->length; i++)
        if (!samplers->items[i].attr.exclude_kernel)
            return true;
    return false;
}
