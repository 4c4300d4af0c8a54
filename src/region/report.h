/* From sums to the figures of a report. */
#pragma once

#include "region/collect.h"

struct hwc_report {
    hwcount_region_report public;
    struct hwc_collection collection; /* kept, for reports since this one */
    struct hwc_event_list events;

    hwcount_region *regions; /* by path; those that are not shown are never touched */
    hwcount_figures *figures;
    hwcount_region_event *event_notes;
    hwcount_region_problem *problems;
    char **texts;
    size_t text_count;
    const char *latest_thread_name;
};

/* Fills in the rest from `collection` and `events`. `since` may be NULL. False if memory is short.
 */
bool hwc_report_build(struct hwc_report *report, const struct hwc_paths *paths,
                      const struct hwc_collection *since);
