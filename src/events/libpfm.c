/* libpfm4 chooses its tables by the real CPU. For a chip that stands in for it, our data names the
 * table, which libpfm4 opens only if LIBPFM_ENCODE_INACTIVE was set when it was loaded. */
#include "events/libpfm.h"

#include "arch/arch.h"
#include "events/implemented.h"
#include "events/syntax.h"
#include "os/optional.h"

#include <errno.h>
#include <perfmon/pfmlib_perf_event.h>
#include <pthread.h>
#include <stdio.h>

#define CALLS(X)                                                                                   \
    X(pfm_initialize)                                                                              \
    X(pfm_strerror)                                                                                \
    X(pfm_get_os_event_encoding)                                                                   \
    X(pfm_get_pmu_info)                                                                            \
    X(pfm_get_event_next)                                                                          \
    X(pfm_get_event_info)                                                                          \
    X(pfm_get_event_attr_info)

/* The library may be newer than its header, and have more tables. */
enum { MAX_TABLES = 4096, MAX_NAME = 1024 };

static struct {
    CALLS(HWC_OPTIONAL_POINTER)
} pfm;
static bool is_loaded;

static void load(void)
{
    is_loaded =
        HWC_OPTIONAL_LOAD("libpfm.so.4", CALLS, &pfm) && pfm.pfm_initialize() == PFM_SUCCESS;
}

static bool is_usable(struct hwc_catalog *catalog)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (catalog->libpfm == HWC_LIBPFM_UNTRIED) {
        bool has_the_wrong_cpu =
            !catalog->pmus.stand_in && hwc_has_sysroot() && !secure_getenv("LIBPFM_FORCE_PMU");
        if (!has_the_wrong_cpu)
            pthread_once(&once, load);
        catalog->libpfm = !has_the_wrong_cpu && is_loaded ? HWC_LIBPFM_USABLE : HWC_LIBPFM_UNUSABLE;
    }
    return catalog->libpfm == HWC_LIBPFM_USABLE;
}

static bool get_table(int number, pfm_pmu_info_t *table)
{
    *table = (pfm_pmu_info_t){.size = sizeof *table};
    return pfm.pfm_get_pmu_info((pfm_pmu_t)number, table) == PFM_SUCCESS;
}

static bool get_event(int index, pfm_event_info_t *event)
{
    *event = (pfm_event_info_t){.size = sizeof *event};
    return pfm.pfm_get_event_info(index, PFM_OS_NONE, event) == PFM_SUCCESS;
}

/* ---- Looking up ---- */

static bool is_unknown(int result)
{
    return result == PFM_ERR_NOTFOUND;
}

static hwcount_error *refusal(int result)
{
    if (result == PFM_ERR_NOMEM)
        return hwc_error_no_memory();
    if (result == PFM_ERR_UMASK)
        return hwc_error(
            HWC_CAUSE_UNKNOWN_EVENT, EINVAL,
            "it needs a unit mask. Fix: write EVENT:MASK; hwcount list shows the masks");
    return hwc_error(result == PFM_ERR_NOTSUPP ? HWC_CAUSE_UNSUPPORTED : HWC_CAUSE_UNKNOWN_EVENT,
                     EINVAL, "libpfm4 says: %s", pfm.pfm_strerror(result));
}

static int encode(const char *name, struct perf_event_attr *attr, int *index)
{
    *attr = (struct perf_event_attr){0};
    pfm_perf_encode_arg_t request = {.attr = attr, .size = sizeof request};
    int result = pfm.pfm_get_os_event_encoding(name, PFM_PLM3, PFM_OS_PERF_EVENT, &request);
    *index = request.idx;
    return result;
}

/* For an uncore that this machine lacks, libpfm4 gives only the value of the register. */
static int encode_register(const char *name, const struct hwc_chip_pmu *data,
                           struct perf_event_attr *attr)
{
    uint64_t codes[8], fields = 0;
    pfm_pmu_encode_arg_t request = {codes, .size = sizeof request, .count = HWC_LENGTH(codes)};
    int result = pfm.pfm_get_os_event_encoding(name, PFM_PLM3, PFM_OS_NONE, &request);
    for (size_t i = 0; i < data->field_count; i++)
        fields |= data->fields[i].bits.word ? 0 : data->fields[i].bits.mask;
    *attr = (struct perf_event_attr){.config = result == PFM_SUCCESS ? codes[0] & fields : 0};
    return result == PFM_SUCCESS && request.count > 1 ? PFM_ERR_NOTSUPP : result;
}

/* The two grammars overlap, and neither reading may be dropped in silence. */
static hwcount_error *check_modifiers(const struct perf_event_attr *attr, enum hwc_event_kind kind,
                                      const struct hwc_event *event)
{
    if (event->modifiers.not_idle)
        return hwc_error(HWC_CAUSE_BAD_ARGUMENT, EINVAL,
                         "on a libpfm4 name, :i has several meanings. Fix: write :i=1 to invert, "
                         "or .I for the unit mask");
    if (kind == HWC_EVENT_CORE &&
        (attr->exclude_user || !attr->exclude_kernel || attr->exclude_host))
        return hwc_error(HWC_CAUSE_BAD_ARGUMENT, EINVAL,
                         "libpfm4's attributes can't set the mode. Fix: end the event with :u, :k "
                         "or :uk");
    return NULL;
}

/* libpfm4 leaves out the event number of TOPDOWN's parts, which turns one into another event. */
static hwcount_error *check_slots(const char *name, uint64_t config)
{
    if (!hwc_arch_leads_packed(config & 0xffff) ||
        !hwc_text_matches(hwc_text_of("*BAD_SPEC_SLOTS*"), name))
        return NULL;
    return hwc_error(HWC_CAUSE_UNSUPPORTED, EOPNOTSUPP,
                     "libpfm4 gives it the code of all the slots. Fix: use another name for it, "
                     "from hwcount list");
}

static hwcount_error *add_encoding(struct hwc_pmus *pmus, struct hwc_pmu *pmu, const char *name,
                                   const struct perf_event_attr *attr, struct hwc_event *event)
{
    hwcount_error *error = check_modifiers(attr, pmu->kind, event);
    if (error || (error = check_slots(name, attr->config)) ||
        (error = hwc_check_implemented(pmus, pmu, attr->config)))
        return error;
    hwc_pmus_add_encoding(pmus, pmu, (uint64_t[]){attr->config, attr->config1, attr->config2},
                          event);
    return NULL;
}

static hwcount_error *look_up_in_table(struct hwc_pmus *pmus, struct hwc_pmu *pmu,
                                       struct hwc_text name, struct hwc_event *event)
{
    struct hwc_text bare = name;
    if (hwc_text_skip(&bare, pmu->data->libpfm) && hwc_text_skip(&bare, "::"))
        name = bare;
    if (memmem(name.start, name.length, "::", 2))
        return NULL;

    char whole[MAX_NAME + 64];
    snprintf(whole, sizeof whole, "%s::%.*s", pmu->data->libpfm, HWC_TEXT_ARGUMENTS(name));
    struct perf_event_attr attr;
    int result = pmu->kind == HWC_EVENT_CORE ? encode(whole, &attr, &(int){0})
                                             : encode_register(whole, pmu->data, &attr);
    if (result != PFM_SUCCESS)
        return is_unknown(result) ? NULL : refusal(result);
    return add_encoding(pmus, pmu, whole, &attr, event);
}

static hwcount_error *look_up_for_stand_in(struct hwc_pmus *pmus, struct hwc_text name,
                                           struct hwc_event *event)
{
    hwcount_error *error = NULL;
    for (size_t i = 0; !error && i < pmus->names.length; i++) {
        struct hwc_pmu *pmu = &pmus->items[i];
        if (pmu->data->libpfm && (!event->encoding_count || pmu->kind == HWC_EVENT_CORE))
            error = look_up_in_table(pmus, pmu, name, event);
    }
    return error;
}

static hwcount_error *find_pmu(struct hwc_pmus *pmus, uint32_t type, struct hwc_pmu **pmu)
{
    *pmu = hwc_pmus_core(pmus, 0);
    if (type == PERF_TYPE_RAW && pmus->core_count <= 1)
        return NULL;
    hwcount_error *error = hwc_pmus_of_type(pmus, type, pmu);
    return error || *pmu ? error
                         : hwc_error(HWC_CAUSE_UNSUPPORTED, ENOENT,
                                     "libpfm4 does not say which of this machine's PMUs has it");
}

/* libpfm4 repeats the kernel's names. Only its own spellings of them are taken from it, so that a
 * fault in cycles:x is reported as ours. */
static bool repeats_the_kernel(struct hwc_text name)
{
    char head[MAX_NAME];
    struct hwc_text rest = name, first = hwc_text_cut(&rest, ':');
    snprintf(head, sizeof head, "perf::%.*s", HWC_TEXT_ARGUMENTS(first));
    return !hwc_text_skip(&name, "PERF_COUNT_") && !hwc_text_is(first, "perf") &&
           !is_unknown(encode(head, &(struct perf_event_attr){0}, &(int){0}));
}

static hwcount_error *look_up_here(struct hwc_catalog *catalog, struct hwc_text name,
                                   struct hwc_event *event)
{
    char whole[MAX_NAME];
    snprintf(whole, sizeof whole, "%.*s", HWC_TEXT_ARGUMENTS(name));
    struct perf_event_attr attr;
    int index, result = encode(whole, &attr, &index);
    if (is_unknown(result) || repeats_the_kernel(name))
        return NULL;
    if (result != PFM_SUCCESS)
        return refusal(result);
    pfm_event_info_t info;
    pfm_pmu_info_t table;
    if (!get_event(index, &info) || !get_table((int)info.pmu, &table) || !table.is_present)
        return NULL;

    const char *generic = hwc_generic_name(attr.type, attr.config);
    struct hwc_pmu *pmu;
    hwcount_error *error = generic ? check_modifiers(&attr, HWC_EVENT_CORE, event)
                                   : find_pmu(&catalog->pmus, attr.type, &pmu);
    if (error)
        return error;
    return generic ? hwc_name_look_up(catalog, hwc_text_of(generic), event)
                   : add_encoding(&catalog->pmus, pmu, whole, &attr, event);
}

hwcount_error *hwc_libpfm_look_up(struct hwc_catalog *catalog, struct hwc_text name,
                                  struct hwc_event *event)
{
    struct hwc_pmus *pmus = &catalog->pmus;
    hwcount_error *error = hwc_pmus_load(pmus);
    if (error || name.length >= MAX_NAME || !is_usable(catalog))
        return error;
    return pmus->stand_in ? look_up_for_stand_in(pmus, name, event)
                          : look_up_here(catalog, name, event);
}

/* ---- Listing ---- */

static void list_event(struct hwc_entries *entries, const pfm_event_info_t *event,
                       const char *group, const char *prefix)
{
    struct hwc_pool *pool = &entries->pool;
    size_t first = entries->length;
    for (int i = 0; i < event->nattrs; i++) {
        pfm_event_attr_info_t mask = {.size = sizeof mask};
        if (pfm.pfm_get_event_attr_info(event->idx, i, PFM_OS_NONE, &mask) != PFM_SUCCESS ||
            mask.type != PFM_ATTR_UMASK)
            continue;
        char separator = hwc_looks_like_modifiers(hwc_text_of(mask.name)) ? '.' : ':';
        const char *name =
            hwc_pool_format(pool, "%s%s%c%s", prefix, event->name, separator, mask.name);
        hwc_entries_add(entries, (struct hwc_entry){name, NULL, group, mask.desc});
    }
    if (entries->length == first)
        hwc_entries_add(entries,
                        (struct hwc_entry){hwc_pool_format(pool, "%s%s", prefix, event->name), NULL,
                                           group, event->desc});
}

static void list_table(struct hwc_entries *entries, const pfm_pmu_info_t *table, bool is_first)
{
    const char *group = hwc_pool_format(&entries->pool, "libpfm4: %s", table->name);
    const char *prefix = is_first ? "" : hwc_pool_format(&entries->pool, "%s::", table->name);
    pfm_event_info_t event;
    for (int i = table->first_event; i >= 0 && get_event(i, &event); i = pfm.pfm_get_event_next(i))
        list_event(entries, &event, group, prefix);
}

/* Each of a server's dozens of boxes has a table of its own, the same as that of box 0. */
static bool is_later_box(const pfm_pmu_info_t *table)
{
    struct hwc_text name = hwc_text_of(table->name);
    size_t digits = 0;
    while (digits < name.length && hwc_is_digit(name.start[name.length - digits - 1]))
        digits++;
    return table->type == PFM_PMU_TYPE_UNCORE && strstr(table->name, "_unc_") &&
           strspn(name.start + name.length - digits, "0") < digits;
}

static bool is_wanted(const struct hwc_pmus *pmus, const pfm_pmu_info_t *table)
{
    if (!pmus->stand_in)
        return table->is_present && table->type != PFM_PMU_TYPE_OS_GENERIC && !is_later_box(table);
    for (size_t i = 0; i < pmus->names.length; i++)
        if (pmus->items[i].data->libpfm && !strcmp(pmus->items[i].data->libpfm, table->name))
            return true;
    return false;
}

hwcount_error *hwc_libpfm_list(struct hwc_catalog *catalog)
{
    struct hwc_pmus *pmus = &catalog->pmus;
    hwcount_error *error = hwc_pmus_load(pmus);
    if (error || !is_usable(catalog))
        return error;
    bool is_first = true;
    pfm_pmu_info_t table;
    for (int i = 0; i < MAX_TABLES; i++) {
        if (get_table(i, &table) && is_wanted(pmus, &table)) {
            list_table(&catalog->entries, &table, is_first);
            is_first = false;
        }
    }
    return NULL;
}
