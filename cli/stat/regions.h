/* The regions of the command, for one run. */
#pragma once

#include "stat/report.h"

/* Zero is one that offers nothing. */
struct region_source {
    hwcount_regions *regions;
    const struct metric_plan *metric_plan;
    hwcount_region_report *at_start; /* of counting, after a delay */
    hwcount_region_report *at_interval;
};

/* Of wall time, for formats that show it as one more event. */
extern const struct label wall_label;

/* Leads the commands that start from now on to it, if the request has any use for regions. */
void region_source_open(struct region_source *source, const struct request *request);
void region_source_close(struct region_source *source);

/* Leaves out all that came before now. */
void region_source_skip(struct region_source *source);

/* Each gives a view for region_view_free. */
struct region_view region_source_interval(struct region_source *source);
struct region_view region_source_totals(struct region_source *source);
void region_view_free(struct region_view *view);

/* Regions keep the counters to themselves if the totals don't fit beside them. This makes up the
 * totals from what the regions' threads counted, or else says that there are none. */
void region_source_mend_totals(struct region_source *source, const struct request *request,
                               const struct labels *labels, struct measurement *measurement);

/* A region's totals, as ratios need them. They last until the next call. */
const hwcount_value *region_values(const struct region_view *view, const hwcount_region *region);

/* The slowest thread's wall time over the mean; 0 if there are no threads. */
double region_imbalance(const hwcount_region *region);

/* Names joined by slashes, with a backslash before any slash or backslash of their own. The caller
 * frees it. */
char *region_path(const hwcount_region *region);
