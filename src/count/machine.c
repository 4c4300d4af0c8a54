#include "count/machine.h"

#include "base/array.h"
#include "count/attach.h"
#include "count/attributes.h"
#include "count/uncore.h"
#include "diagnose/access.h"
#include "events/chip_codes.h"
#include "events/pmu.h"
#include "os/cgroup.h"
#include "os/cpus.h"
#include "os/unreadable.h"

#include <errno.h>
#include <unistd.h>

/* CPUs go offline one at a time, and each takes far longer than to start over. */
enum { ATTEMPTS = 16 };

static hwcount_error *find_obstacle(const hwcount_set *set)
{
    hwcount_error *error = hwc_find_unreachable();
    return error ? error : hwc_find_cpu_denied(set->cpus[0].info.id);
}

static hwcount_error *choose_cpus(hwcount_set *set)
{
    struct hwc_cpus chosen;
    hwcount_error *error = hwc_cpus_choose(&chosen, set->options.cpus);
    if (error)
        return error;
    free(set->cpus);
    set->cpus = calloc(chosen.length, sizeof *set->cpus);
    set->cpu_count = set->cpus ? chosen.length : 0;
    for (size_t i = 0; i < set->cpu_count; i++)
        set->cpus[i] =
            (struct hwc_cpu){hwc_cpu_locate(chosen.items[i]), .sentinel = HWC_NO_SENTINEL};
    free(chosen.items);
    return set->cpus ? NULL : hwc_error_no_memory();
}

static bool has_machine_wide_events(const hwcount_set *set)
{
    for (size_t i = 0; i < set->events.length; i++)
        if (set->tallies[i].info.machine_wide)
            return true;
    return false;
}

/* The watch comes first, so that it misses no CPU that the choice does. */
hwcount_error *hwc_machine_survey(hwcount_set *set)
{
    set->wants_all_cpus = !set->options.cpus;
    int result = 0;
    if (!set->has_watch && (set->wants_all_cpus || has_machine_wide_events(set))) {
        result = set->watch = hwc_cpus_watch();
        set->has_watch = result >= 0;
    }
    if (set->has_watch)
        result = hwc_cpus_digest(set->watch, &set->online_digest);
    return result < 0 ? hwc_error_unreadable(result, "the list of CPUs in sysfs")
                      : choose_cpus(set);
}

static bool has_cpus_of_one_socket(const hwcount_set *set)
{
    for (size_t i = 0; i < set->cpu_count; i++)
        for (size_t j = 0; j < i; j++)
            if (set->cpus[i].info.socket == set->cpus[j].info.socket)
                return true;
    return false;
}

static hwcount_error *refuse_shared_events(hwcount_set *set)
{
    struct hwc_pmus pmus = {0};
    hwcount_error *error = NULL;
    for (size_t i = 0; i < set->events.length && !error; i++) {
        struct hwc_event *event = &set->events.items[i];
        if (event->error || event->kind != HWC_EVENT_CORE || event->generic ||
            (error = hwc_pmus_load(&pmus)) || (error = hwc_pmus_attach_chips(&pmus)))
            continue;
        const struct hwc_chip_pmu *data = pmus.core_count ? pmus.cores[0]->data : NULL;
        uint64_t words[HWC_CONFIG_WORDS] = {event->encodings[0].config};
        if (data && hwc_chip_code_is_shared(data, words) && has_cpus_of_one_socket(set))
            event->error = hwc_error(
                HWC_CAUSE_UNSUPPORTED, EINVAL,
                "each core counts it for the whole socket, so their sum would be too high. "
                "Fix: choose one CPU of each socket");
    }
    hwc_pmus_free(&pmus);
    return error;
}

hwcount_error *hwc_machine_prepare(hwcount_set *set)
{
    hwcount_error *error = hwc_machine_survey(set);
    if (error)
        return error;

    hwcount_error *obstacle = find_obstacle(set);
    for (size_t i = 0; i < set->events.length; i++) {
        struct hwc_event *event = &set->events.items[i];
        hwc_event_cover_cpu(event);
        set->tallies[i].info = hwc_event_info(event);
        if (obstacle && !event->error && event->kind != HWC_EVENT_POWERCAP)
            event->error = hwc_error_copy(obstacle);
    }
    hwcount_error_free(obstacle);
    return refuse_shared_events(set);
}

static hwcount_error *note_core_type(hwcount_set *set, const struct hwc_pmu *pmu)
{
    struct hwc_cpus cpus;
    int result = hwc_cpus_read(&cpus, HWC_PMU_ROOT "/%s/cpus", pmu->name);
    for (size_t i = 0; i < set->cpu_count; i++)
        if (hwc_cpus_contain(&cpus, set->cpus[i].info.id))
            set->cpus[i].core_pmu = pmu->type;
    free(cpus.items);
    return result < 0 ? hwc_error_unreadable(result, HWC_PMU_ROOT "/%s/cpus", pmu->name) : NULL;
}

static hwcount_error *find_core_types(hwcount_set *set)
{
    if (!set->core_pmus[0])
        return NULL;
    struct hwc_pmus pmus = {0};
    hwcount_error *error = hwc_pmus_load(&pmus);
    for (size_t i = 0; i < pmus.core_count && !error; i++)
        error = note_core_type(set, pmus.cores[i]);
    hwc_pmus_free(&pmus);
    return error;
}

static hwcount_error *attach_cpus(hwcount_set *set, pid_t task)
{
    hwcount_error *error = hwc_uncore_attach(set);
    if (error || set->options.target == HWCOUNT_UNCORE)
        return error;
    error = find_core_types(set);
    for (uint32_t i = 0; i < set->cpu_count && !error; i++)
        error = hwc_attach_cpu(set, task, i);
    return error;
}

static hwcount_error *attach_online(hwcount_set *set, pid_t task)
{
    hwcount_error *error = attach_cpus(set, task);
    for (int attempt = 1; error && error->errnum == ENODEV && attempt < ATTEMPTS; attempt++) {
        hwcount_error_free(error);
        hwc_detach(set, true);
        if ((error = hwc_machine_survey(set)))
            return error;
        error = attach_cpus(set, task);
    }
    return error;
}

hwcount_error *hwc_machine_attach(hwcount_set *set)
{
    if (set->options.target != HWCOUNT_CGROUP)
        return attach_online(set, HWC_ANY_TASK);
    int cgroup;
    hwcount_error *error = hwc_cgroup_open(set->options.cgroup, &cgroup);
    if (error)
        return error;
    error = hwc_find_cgroup_unusable(hwc_cgroup_task(cgroup), set->cpus[0].info.id);
    if (!error)
        error = attach_online(set, hwc_cgroup_task(cgroup));
    if (hwc_cgroup_is_removed(cgroup)) {
        hwcount_error_free(error);
        error =
            hwc_error(HWC_CAUSE_NO_TARGET, ENOENT, "cgroup %s was removed", set->options.cgroup);
    }
    close(cgroup);
    return error;
}
