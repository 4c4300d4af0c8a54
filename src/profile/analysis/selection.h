/* Which of a profile's samples a report is about. */
#pragma once

#include "profile/symbols/naming.h"

enum { HWC_MAX_COLUMNS = 32 };

/* Patterns as for hwc_text_matches, or lists of them with commas between. None means all. */
struct hwc_patterns {
    const char **items;
    size_t length;
};

struct hwc_filters {
    struct hwc_patterns events, pids, tids, thread_names;
    struct hwc_patterns modules, functions; /* of the sample itself */
    struct hwc_patterns focus, ignore;      /* functions anywhere in its stack */
    bool prefers_twins;                     /* where a pattern matches an event and its twin */
};

/* An event that is shown. */
struct hwc_column {
    const struct hwc_profile_event *event;
    struct hwc_weight selected;
};

struct hwc_selection {
    const struct hwc_profile *profile;
    const struct hwc_naming *naming;
    struct hwc_column columns[HWC_MAX_COLUMNS];
    size_t column_count;
    bool has_stacks;
    uint32_t *column_of_tally; /* HWC_NONE if the tally is left out */
    bool *is_focus;            /* for each function; NULL if there is no focus */
};

/* Events that have samples come first, in the order of the filter. Free it even after an error. */
hwcount_error *hwc_select(struct hwc_selection *selection, const struct hwc_profile *profile,
                          const struct hwc_naming *naming, const struct hwc_filters *filters);
void hwc_selection_free(struct hwc_selection *selection);

void hwc_filters_free(struct hwc_filters *filters);

/* A C++ function matches with its parameters or without. */
bool hwc_function_matches(const char *pattern, const char *name);
