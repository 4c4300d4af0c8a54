#include "record/summary.h"

#include "arch/arch.h"
#include "common/child.h"
#include "common/text.h"
#include "common/units.h"
#include "count/attributes.h"

#include <stdio.h>

#define FULL_COVERAGE 0.99
/* The kernel tells user time from system time only at each tick. */
#define USER_TIME_ERROR_NS 50000000
enum { FEW_PERIODS = 50 };

static const char *modes_of(const struct perf_event_attr *attr)
{
    return attr->exclude_kernel ? "user mode"
           : attr->exclude_user ? "kernel mode"
                                : "user and kernel mode";
}

static void print_event(const struct transcript *transcript, size_t position, uint64_t witnessed_ns)
{
    const struct sampler *sampler = &transcript->samplers->items[position];
    const struct perf_event_attr *attr = &sampler->attr;
    struct event_tally tally = transcript->events[position];
    HWC_AUTO_FREE char *name = text_for_terminal(sampler->name);
    fprintf(stderr, "%12s  samples of %s, %s %s%s, in %s", readable_count(tally.samples).text, name,
            attr->freq ? "at" : "every", readable_count(attr->sample_period).text,
            attr->freq                           ? " Hz"
            : hwc_event_is_clock(sampler->event) ? " ns"
                                                 : "",
            modes_of(attr));
    /* Some drivers accept any precision, so only the samples can tell. */
    if (sampler->event->kind == HWC_EVENT_CORE && tally.exact)
        fprintf(stderr, "; :%.*s, %s at the exact instruction", (int)attr->precise_ip, "ppp",
                readable_share((double)tally.exact / (double)tally.samples).text);
    else if (sampler->is_twin && attr->precise_ip)
        fprintf(stderr, "; :%.*s, so addresses may skid a little", (int)attr->precise_ip, "ppp");
    else if (sampler->event->kind == HWC_EVENT_CORE && tally.samples)
        fputs("; not precise, so addresses may skid", stderr);
    double coverage =
        witnessed_ns ? (double)sampler_totals(sampler).running_ns / (double)witnessed_ns : 1;
    if (coverage < FULL_COVERAGE)
        fprintf(stderr, "; it had a counter for only %s of the time",
                readable_share(coverage).text);
    fputc('\n', stderr);
}

static void print_count(uint64_t count, const char *what)
{
    if (count)
        fprintf(stderr, "%12s  %s\n", readable_count(count).text, what);
}

static void print_stacks(const struct transcript *transcript)
{
    const uint64_t *stacks = transcript->stacks;
    uint64_t all = stacks[HWC_CHAIN_COMPLETE] + stacks[HWC_CHAIN_CUT] + stacks[HWC_CHAIN_BROKEN];
    if (all)
        fprintf(stderr, "%12s  of the stacks are complete\n",
                readable_share((double)stacks[HWC_CHAIN_COMPLETE] / (double)all).text);
    print_count(
        stacks[HWC_CHAIN_CUT],
        text_keptf("stacks are cut: the kernel copies what is in memory, up to %s KiB",
                   readable_count((transcript->samplers->rings->stack_size + 512) / 1024).text));
    print_count(stacks[HWC_CHAIN_BROKEN],
                "stacks end early, in code with no unwind table or frame pointer");
}

static void print_losses(const struct transcript *transcript)
{
    const struct rings *rings = transcript->samplers->rings;
    print_count(
        transcript->lost_samples,
        rings->are_shrunk
            ? text_keptf(
                  "samples were lost from rings of %s. Fix: sample less often, or raise ulimit -l",
                  readable_size(rings->items[RING_SAMPLES].size).text)
            : "samples were lost: the machine could not keep up. Fix: sample less often");
    print_count(transcript->lost_changes,
                "records of tasks and mappings were lost, so names may be missing or wrong");
    print_count(transcript->throttles,
                "times the kernel throttled sampling, and so left gaps. Fix: sample less often");
}

static void explain_precision(const struct transcript *transcript)
{
    const struct samplers *samplers = transcript->samplers;
    bool has_twin = false, has_late_stacks = false;
    for (size_t i = 0; i < samplers->length; i++) {
        has_twin |= samplers->items[i].is_twin;
        has_late_stacks |= HWC_ARCH_PRECISION_PREDATES_STACK && !samplers->items[i].is_twin &&
                           samplers->items[i].attr.precise_ip;
    }
    if (has_twin)
        fputs("Events with " HWC_TWIN_SUFFIX
              " are precise but have no stacks. annotate and report --by line show them.\n",
              stderr);
    if (has_late_stacks)
        fputs("A precise sample has the stack of a later moment, so some callers may be false. "
              "Events with no p's get exact addresses and true stacks apart, where they can.\n",
              stderr);
}

static bool is_much_less(uint64_t part, uint64_t whole, uint64_t error)
{
    return part + error < whole / 4 * 3;
}

/* Each thread begins with a whole period to go, and what is left of it at the end is dropped. */
static bool misses_short_threads(const struct transcript *transcript, uint64_t user_ns)
{
    const struct sampler *first = transcript->samplers->items;
    struct event_tally tally = transcript->events[0];
    if (transcript->lost_samples > tally.samples / 10 || transcript->throttles)
        return false;
    /* A clock counts in all modes, whichever it samples. */
    if (hwc_event_is_clock(first->event)) {
        uint64_t period =
            first->attr.freq ? 1000000000 / first->attr.sample_freq : first->attr.sample_period;
        return !first->attr.exclude_user && user_ns / period > FEW_PERIODS &&
               is_much_less(tally.count, user_ns, USER_TIME_ERROR_NS);
    }
    uint64_t period = !first->attr.freq ? first->attr.sample_period
                      : tally.samples   ? tally.count / tally.samples
                                        : 0;
    uint64_t count = sampler_totals(first).count;
    return period && count / period > FEW_PERIODS && is_much_less(tally.count, count, 0);
}

static void explain_gaps(const struct transcript *transcript, const struct rusage *usage,
                         uint64_t witnessed_ns)
{
    uint64_t user_ns = usage ? timeval_ns(usage->ru_utime) : 0;
    if (is_much_less(witnessed_ns, user_ns, USER_TIME_ERROR_NS))
        fputs("Much of the run is left out, since the kernel does not sample programs that are "
              "setuid, as sudo is, or unreadable. Fix: put hwcount after sudo.\n",
              stderr);
    else if (misses_short_threads(transcript, user_ns))
        fputs("Much of the run is left out, as happens when threads end before their first sample. "
              "Fix: sample more often, or by CPU with -a or -G.\n",
              stderr);
}

static void print_notes(const struct transcript *transcript, const struct rusage *usage,
                        uint64_t witnessed_ns)
{
    if (transcript->samplers->request->lacks_cycles)
        fputs("The event is cpu-clock, since cycles can't be sampled here.\n", stderr);
    explain_precision(transcript);
    if (!transcript->unwinder)
        fputs("On this architecture, stacks come from frame pointers alone.\n", stderr);
    if (transcript->samplers->may_miss_threads)
        fputs("Threads kept starting while hwcount attached, and some may be left out.\n", stderr);
    explain_gaps(transcript, usage, witnessed_ns);
    if (transcript->binaries.failure)
        complain("%s", transcript->binaries.failure->message);
}

void print_summary(const struct transcript *transcript, const struct rusage *usage)
{
    const struct file *file = transcript->file;
    uint64_t witnessed_ns = sampler_totals(&transcript->samplers->witness).running_ns;
    HWC_AUTO_FREE char *path = text_for_terminal(file->path);
    fprintf(stderr, "hwcount record: wrote %s (%s)\n\n", path, readable_size(file->size).text);
    for (size_t i = 0; i < transcript->samplers->length; i++)
        print_event(transcript, i, witnessed_ns);
    print_stacks(transcript);
    print_losses(transcript);
    fputc('\n', stderr);
    print_notes(transcript, usage, witnessed_ns);
    if (file->earlier) {
        HWC_AUTO_FREE char *earlier = text_for_terminal(file->earlier);
        fprintf(stderr, "The earlier file is now %s.\n", earlier);
    }
}
