#include "events/generic.h"

#include <linux/perf_event.h>

/* The usual name comes first. */
typedef const char *const spellings[5];

static spellings hardware_events[] = {
    [PERF_COUNT_HW_CPU_CYCLES] = {"cycles", "cpu-cycles"},
    [PERF_COUNT_HW_INSTRUCTIONS] = {"instructions"},
    [PERF_COUNT_HW_CACHE_REFERENCES] = {"cache-references"},
    [PERF_COUNT_HW_CACHE_MISSES] = {"cache-misses"},
    [PERF_COUNT_HW_BRANCH_INSTRUCTIONS] = {"branches", "branch-instructions"},
    [PERF_COUNT_HW_BRANCH_MISSES] = {"branch-misses"},
    [PERF_COUNT_HW_BUS_CYCLES] = {"bus-cycles"},
    [PERF_COUNT_HW_STALLED_CYCLES_FRONTEND] = {"stalled-cycles-frontend", "idle-cycles-frontend"},
    [PERF_COUNT_HW_STALLED_CYCLES_BACKEND] = {"stalled-cycles-backend", "idle-cycles-backend"},
    [PERF_COUNT_HW_REF_CPU_CYCLES] = {"ref-cycles"},
};

static spellings software_events[] = {
    [PERF_COUNT_SW_CPU_CLOCK] = {"cpu-clock"},
    [PERF_COUNT_SW_TASK_CLOCK] = {"task-clock"},
    [PERF_COUNT_SW_PAGE_FAULTS] = {"page-faults", "faults"},
    [PERF_COUNT_SW_CONTEXT_SWITCHES] = {"context-switches", "cs"},
    [PERF_COUNT_SW_CPU_MIGRATIONS] = {"cpu-migrations", "migrations"},
    [PERF_COUNT_SW_PAGE_FAULTS_MIN] = {"minor-faults"},
    [PERF_COUNT_SW_PAGE_FAULTS_MAJ] = {"major-faults"},
    [PERF_COUNT_SW_ALIGNMENT_FAULTS] = {"alignment-faults"},
    [PERF_COUNT_SW_EMULATION_FAULTS] = {"emulation-faults"},
    [PERF_COUNT_SW_DUMMY] = {"dummy"},
    [HWC_SW_CGROUP_SWITCHES] = {"cgroup-switches"},
};

static spellings caches[] = {
    [PERF_COUNT_HW_CACHE_L1D] = {"L1-dcache", "l1-d", "l1d", "L1-data"},
    [PERF_COUNT_HW_CACHE_L1I] = {"L1-icache", "l1-i", "l1i", "L1-instruction"},
    [PERF_COUNT_HW_CACHE_LL] = {"LLC"}, /* perf also calls it L2, which it seldom is */
    [PERF_COUNT_HW_CACHE_DTLB] = {"dTLB", "d-tlb", "Data-TLB"},
    [PERF_COUNT_HW_CACHE_ITLB] = {"iTLB", "i-tlb", "Instruction-TLB"},
    [PERF_COUNT_HW_CACHE_BPU] = {"branch", "branches", "bpu", "btb", "bpc"},
    [PERF_COUNT_HW_CACHE_NODE] = {"node"},
};

static spellings operations[] = {
    [PERF_COUNT_HW_CACHE_OP_READ] = {"loads", "load", "read"},
    [PERF_COUNT_HW_CACHE_OP_WRITE] = {"stores", "store", "write"},
    [PERF_COUNT_HW_CACHE_OP_PREFETCH] = {"prefetches", "prefetch", "speculative-read",
                                         "speculative-load"},
};

static spellings results[] = {
    [PERF_COUNT_HW_CACHE_RESULT_ACCESS] = {"refs", "reference", "ops", "access"},
    [PERF_COUNT_HW_CACHE_RESULT_MISS] = {"misses", "miss"},
};

#define LOADS(cache) [PERF_COUNT_HW_CACHE_OP_READ] = {cache "-loads", cache "-load-misses"}
#define STORES(cache) [PERF_COUNT_HW_CACHE_OP_WRITE] = {cache "-stores", cache "-store-misses"}
#define PREFETCHES(cache)                                                                          \
    [PERF_COUNT_HW_CACHE_OP_PREFETCH] = {cache "-prefetches", cache "-prefetch-misses"}

/* An operation that makes no sense for a cache has no name, and is no event. */
static const char *const cache_events[][HWC_LENGTH(operations)][HWC_LENGTH(results)] = {
    [PERF_COUNT_HW_CACHE_L1D] = {LOADS("L1-dcache"), STORES("L1-dcache"), PREFETCHES("L1-dcache")},
    [PERF_COUNT_HW_CACHE_L1I] = {LOADS("L1-icache"), PREFETCHES("L1-icache")},
    [PERF_COUNT_HW_CACHE_LL] = {LOADS("LLC"), STORES("LLC"), PREFETCHES("LLC")},
    [PERF_COUNT_HW_CACHE_DTLB] = {LOADS("dTLB"), STORES("dTLB"), PREFETCHES("dTLB")},
    [PERF_COUNT_HW_CACHE_ITLB] = {LOADS("iTLB")},
    [PERF_COUNT_HW_CACHE_BPU] = {LOADS("branch")},
    [PERF_COUNT_HW_CACHE_NODE] = {LOADS("node"), STORES("node"), PREFETCHES("node")},
};

const char *hwc_generic_name(uint32_t type, uint64_t config)
{
    uint32_t id = (uint32_t)config;
    if (type == PERF_TYPE_SOFTWARE && config < HWC_LENGTH(software_events))
        return software_events[config][0];
    if (type == PERF_TYPE_HARDWARE && id < HWC_LENGTH(hardware_events))
        return hardware_events[id][0];

    uint32_t cache = id & 0xff, operation = id >> 8 & 0xff, result = id >> 16;
    if (type == PERF_TYPE_HW_CACHE && cache < HWC_LENGTH(caches) &&
        operation < HWC_LENGTH(operations) && result < HWC_LENGTH(results))
        return cache_events[cache][operation][result];
    return NULL;
}

bool hwc_encoding_is_generic(const struct hwc_encoding *encoding)
{
    return encoding->type == PERF_TYPE_HARDWARE || encoding->type == PERF_TYPE_HW_CACHE;
}

/* Removes from `name` a spelling that is followed by a hyphen or by nothing, and gives its row. */
static bool take_part(struct hwc_text *name, spellings *table, size_t rows, uint64_t *row)
{
    for (size_t i = 0; i < rows; i++) {
        for (size_t j = 0; j < HWC_LENGTH(table[i]) && table[i][j]; j++) {
            struct hwc_text rest = *name;
            if (hwc_text_skip(&rest, table[i][j]) && (!rest.length || *rest.start == '-')) {
                *name = rest;
                *row = i;
                return true;
            }
        }
    }
    return false;
}

static bool find_whole(struct hwc_text name, spellings *table, size_t rows, uint64_t *row)
{
    return take_part(&name, table, rows, row) && !name.length;
}

/* A cache, then an operation and a result in either order. Each of those two may be left out. */
static bool find_cache_event(struct hwc_text name, uint64_t *config)
{
    uint64_t cache;
    if (!take_part(&name, caches, HWC_LENGTH(caches), &cache))
        return false;

    uint64_t operation = PERF_COUNT_HW_CACHE_OP_READ, result = PERF_COUNT_HW_CACHE_RESULT_ACCESS;
    bool has_operation = false, has_result = false;
    while (hwc_text_skip(&name, "-")) {
        if (!has_operation && take_part(&name, operations, HWC_LENGTH(operations), &operation))
            has_operation = true;
        else if (!has_result && take_part(&name, results, HWC_LENGTH(results), &result))
            has_result = true;
        else
            return false;
    }
    *config = cache | operation << 8 | result << 16;
    return cache_events[cache][operation][result];
}

bool hwc_generic_find(struct hwc_text name, struct hwc_encoding *encoding)
{
    uint32_t type;
    uint64_t config;
    /* Caches come last: branches and branch-misses would parse as cache events too. */
    if (find_whole(name, hardware_events, HWC_LENGTH(hardware_events), &config))
        type = PERF_TYPE_HARDWARE;
    else if (find_whole(name, software_events, HWC_LENGTH(software_events), &config))
        type = PERF_TYPE_SOFTWARE;
    else if (find_cache_event(name, &config))
        type = PERF_TYPE_HW_CACHE;
    else
        return false;
    *encoding = (struct hwc_encoding){.type = type, .config = config};
    return true;
}

static void visit_names(const char *const *names, size_t count, hwc_name_visitor *visit,
                        void *context)
{
    for (size_t i = 0; i < count && names[i]; i++)
        visit(context, names[i]);
}

void hwc_generic_each(hwc_name_visitor *visit, void *context)
{
    for (size_t i = 0; i < HWC_LENGTH(hardware_events); i++)
        visit_names(hardware_events[i], HWC_LENGTH(hardware_events[i]), visit, context);
    for (size_t i = 0; i < HWC_LENGTH(software_events); i++)
        visit_names(software_events[i], HWC_LENGTH(software_events[i]), visit, context);
    for (size_t i = 0; i < HWC_LENGTH(caches); i++)
        for (size_t j = 0; j < HWC_LENGTH(operations); j++)
            visit_names(cache_events[i][j], HWC_LENGTH(results), visit, context);
}

static const char *const hardware_meanings[HWC_LENGTH(hardware_events)] = {
    [PERF_COUNT_HW_CPU_CYCLES] = "Core cycles",
    [PERF_COUNT_HW_INSTRUCTIONS] = "Retired instructions",
    [PERF_COUNT_HW_CACHE_REFERENCES] =
        "Cache accesses: the last level on Intel, L2 on Zen, L1 on Arm",
    [PERF_COUNT_HW_CACHE_MISSES] = "Misses at the level of cache-references",
    [PERF_COUNT_HW_BRANCH_INSTRUCTIONS] = "Retired branches",
    [PERF_COUNT_HW_BRANCH_MISSES] = "Mispredicted branches",
    [PERF_COUNT_HW_BUS_CYCLES] = "Cycles of the bus clock or the crystal",
    [PERF_COUNT_HW_STALLED_CYCLES_FRONTEND] = "Cycles in which the front end had nothing to issue",
    [PERF_COUNT_HW_STALLED_CYCLES_BACKEND] = "Cycles in which the back end could take nothing",
    [PERF_COUNT_HW_REF_CPU_CYCLES] = "Cycles at the nominal frequency",
};

static const char *const software_meanings[HWC_LENGTH(software_events)] = {
    [PERF_COUNT_SW_CPU_CLOCK] = "Nanoseconds by the CPU's clock",
    [PERF_COUNT_SW_TASK_CLOCK] = "Nanoseconds for which the task ran",
    [PERF_COUNT_SW_PAGE_FAULTS] = "Page faults",
    [PERF_COUNT_SW_CONTEXT_SWITCHES] = "Times that the task left a CPU",
    [PERF_COUNT_SW_CPU_MIGRATIONS] = "Moves to another CPU",
    [PERF_COUNT_SW_PAGE_FAULTS_MIN] = "Page faults that needed no I/O",
    [PERF_COUNT_SW_PAGE_FAULTS_MAJ] = "Page faults that waited for I/O",
    [PERF_COUNT_SW_ALIGNMENT_FAULTS] = "Unaligned accesses that the kernel carried out",
    [PERF_COUNT_SW_EMULATION_FAULTS] = "Instructions that the kernel emulated",
    [PERF_COUNT_SW_DUMMY] = "Nothing; a placeholder",
    [HWC_SW_CGROUP_SWITCHES] = "Switches to a task of another cgroup",
};

static void list_table(struct hwc_entries *entries, const char *group, spellings *table,
                       const char *const *meanings, size_t rows)
{
    for (size_t i = 0; i < rows; i++)
        if (table[i][0])
            hwc_entries_add(entries,
                            (struct hwc_entry){table[i][0], NULL, group, meanings[i], table[i] + 1,
                                               HWC_LENGTH(table[i]) - 1, .is_generic = true});
}

static void list_cache(struct hwc_entries *entries, size_t cache)
{
    static const char *const places[HWC_LENGTH(caches)] = {
        [PERF_COUNT_HW_CACHE_L1D] = "the L1 data cache",
        [PERF_COUNT_HW_CACHE_L1I] = "the L1 instruction cache",
        [PERF_COUNT_HW_CACHE_LL] = "the last-level cache",
        [PERF_COUNT_HW_CACHE_DTLB] = "the data TLB",
        [PERF_COUNT_HW_CACHE_ITLB] = "the instruction TLB",
        [PERF_COUNT_HW_CACHE_BPU] = "the branch predictor",
        [PERF_COUNT_HW_CACHE_NODE] = "the local NUMA node",
    };
    static const char *const subjects[HWC_LENGTH(operations)] = {"Reads", "Writes", "Prefetches"};
    for (size_t i = 0; i < HWC_LENGTH(operations); i++) {
        for (size_t j = 0; j < HWC_LENGTH(results) && cache_events[cache][i][j]; j++) {
            const char *meaning = hwc_pool_format(&entries->pool, "%s that %s %s", subjects[i],
                                                  j ? "missed" : "went to", places[cache]);
            hwc_entries_add(entries,
                            (struct hwc_entry){cache_events[cache][i][j], NULL, "hardware cache",
                                               meaning, .is_generic = true});
        }
    }
}

void hwc_generic_list(struct hwc_entries *entries)
{
    list_table(entries, "hardware", hardware_events, hardware_meanings,
               HWC_LENGTH(hardware_events));
    for (size_t i = 0; i < HWC_LENGTH(caches); i++)
        list_cache(entries, i);
    list_table(entries, "software", software_events, software_meanings,
               HWC_LENGTH(software_events));
}

hwcount_error *hwc_generic_describe(struct hwc_event *event)
{
    const struct hwc_encoding *encoding = &event->encodings[0];
    event->generic = hwc_generic_name(encoding->type, encoding->config);
    bool is_clock =
        encoding->type == PERF_TYPE_SOFTWARE && (encoding->config == PERF_COUNT_SW_CPU_CLOCK ||
                                                 encoding->config == PERF_COUNT_SW_TASK_CLOCK);
    if (is_clock && !event->unit && !(event->unit = strdup("ns")))
        return hwc_error_no_memory();
    return NULL;
}

bool hwc_raw_code(struct hwc_text name, uint64_t *code)
{
    return (hwc_text_skip(&name, "r0x") || hwc_text_skip(&name, "r")) &&
           hwc_text_digits(name, 16, code);
}
