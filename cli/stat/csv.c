/* Reports as CSV: docs/output.md. */
#include "common/csv.h"
#include "stat/ratios.h"
#include "stat/regions.h"

#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

/* The columns that a row sets anew come first; the rest hold for many rows. */
enum column {
    NAME,
    COUNT,
    STATUS,
    COVERAGE,
    MODE,
    UNIT,
    SCALE,
    REASON,
    SOURCE,
    SCOPE,
    KIND,
    VALUE,
    MIN,
    MAX,
    STDDEV,
    SELF,
    RAW,
    MEDIAN,
    P99,
    NEAR_COST,
    FIRST_KEPT,
    REGION = FIRST_KEPT,
    CALLS,
    TID,
    THREAD,
    CGROUP, /* and then as in enum part_kind */
    SOCKET,
    CORE,
    CPU,
    INTERVAL,
    TIME,
    RUNS,
    EXIT_CODE,
    SIGNAL,
    FIRST_RESOURCE,
    COLUMN_COUNT = FIRST_RESOURCE + RESOURCE_COUNT,
};

static void print_header(FILE *stream)
{
    fputs(
        "name,count,status,coverage,mode,unit,scale,reason,source,scope,kind,value,min,max,stddev,"
        "self,raw,median,p99,near_cost,region,calls,"
        "tid,thread,cgroup,socket,core,cpu,interval,time_ns,runs,exit_code,signal",
        stream);
    for (enum resource resource = 0; resource < RESOURCE_COUNT; resource++)
        fprintf(stream, ",%s", resource_key(resource));
    fputc('\n', stream);
}

static void set_event(struct csv_row *row, const struct label *label, hwcount_value value)
{
    csv_text(row, KIND, "event");
    csv_text(row, NAME, label->name);
    csv_count(row, COUNT, value.count, hwcount_has_count(value.status));
    csv_text(row, STATUS, hwcount_status_name(value.status));
    csv_real(row, COVERAGE, value.coverage, true);
    csv_text(row, MODE, label->mode);
    csv_text(row, UNIT, label->unit);
    csv_real(row, SCALE, label->scale, true);
    csv_text(row, REASON, value.reason);
    csv_text(row, SCOPE, label->machine_wide ? "machine" : NULL);
}

static void print_metrics(struct csv_row *row, FILE *stream, const struct labels *labels,
                          const hwcount_value *values, uint64_t wall_ns)
{
    struct ratio ratios[MAX_RATIOS];
    size_t count = ratios_find(ratios, labels, values, wall_ns);
    for (const struct ratio *ratio = ratios; ratio < ratios + count; ratio++) {
        csv_text(row, KIND, "metric");
        csv_text(row, NAME, ratio->name);
        csv_real(row, VALUE, ratio->value, hwcount_has_count(ratio->status));
        csv_text(row, STATUS, hwcount_status_name(ratio->status));
        csv_text(row, UNIT, ratio->is_asked ? ratio->metric->unit : NULL);
        csv_text(row, REASON, ratio->reason);
        csv_print(row, FIRST_KEPT, stream);
    }
}

static void set_context(struct csv_row *row, const struct report *report)
{
    int status = report->wait_status;
    bool ended = report->command_ended;
    csv_count(row, INTERVAL, report->interval, report->interval);
    csv_count(row, TIME, report->time_ns, report->interval);
    csv_count(row, RUNS, report->runs, !report->interval);
    csv_count(row, EXIT_CODE, (uint64_t)WEXITSTATUS(status), ended && WIFEXITED(status));
    csv_count(row, SIGNAL, (uint64_t)WTERMSIG(status), ended && WIFSIGNALED(status));
    for (enum resource resource = 0; resource < RESOURCE_COUNT; resource++)
        csv_count(row, (size_t)FIRST_RESOURCE + resource, report->measurement->resources[resource],
                  resource_is_known(report->measurement, resource));
}

static void print_totals(struct csv_row *row, FILE *stream, const struct report *report)
{
    const struct measurement *measurement = report->measurement;
    for (size_t i = 0; i < report->labels->length; i++) {
        const struct label *label = &report->labels->items[i];
        set_event(row, label, measurement->values[i]);
        if (label->from_rusage && !report->interval)
            csv_text(row, SOURCE, "rusage");
        if (report->spreads && hwcount_has_count(measurement->values[i].status)) {
            csv_count(row, MIN, report->spreads[i].min, true);
            csv_count(row, MAX, report->spreads[i].max, true);
            csv_real(row, STDDEV, report->spreads[i].stddev, true);
        }
        csv_print(row, FIRST_KEPT, stream);
    }
    print_metrics(row, stream, report->labels, measurement->values, measurement->counted_ns);
}

static void print_counts(struct csv_row *row, FILE *stream, const struct report *report,
                         const hwcount_value *values)
{
    for (size_t i = 0; i < report->labels->length; i++) {
        set_event(row, &report->labels->items[i], values[i]);
        csv_print(row, FIRST_KEPT, stream);
    }
    print_metrics(row, stream, report->labels, values, report->measurement->counted_ns);
}

static void print_thread(struct csv_row *row, FILE *stream, const struct report *report,
                         const struct thread_counts *thread)
{
    csv_count(row, TID, (uint64_t)thread->id, true);
    csv_text(row, THREAD, thread->name);
    print_counts(row, stream, report, thread->values);
}

static void print_part(struct csv_row *row, FILE *stream, const struct report *report,
                       const struct part *part)
{
    csv_text(row, CGROUP, part->cgroup);
    for (enum part_kind kind = PART_SOCKET; kind < PART_KINDS; kind++)
        csv_count(row, (size_t)CGROUP + kind - PART_CGROUP, (uint64_t)part_number(part, kind),
                  kind <= part->kind);
    print_counts(row, stream, report, part->values);
}

static void print_figures(struct csv_row *row, FILE *stream, const struct label *label,
                          const hwcount_figures *figures)
{
    bool has_count = hwcount_has_count(figures->total.status);
    set_event(row, label, figures->total);
    csv_count(row, SELF, figures->self, has_count);
    csv_count(row, RAW, figures->uncorrected, has_count);
    csv_count(row, MIN, figures->min, figures->has_distribution);
    csv_count(row, MEDIAN, figures->median, figures->has_distribution);
    csv_count(row, P99, figures->p99, figures->has_distribution);
    csv_count(row, MAX, figures->max, figures->has_distribution);
    csv_count(row, NEAR_COST, figures->near_cost, true);
    csv_print(row, FIRST_KEPT, stream);
}

static void print_region(struct csv_row *row, FILE *stream, const struct region_view *view,
                         const hwcount_region *region)
{
    csv_count(row, CALLS, region->calls, true);
    csv_count(row, TID, (uint64_t)region->thread_id, region->thread_id);
    csv_text(row, THREAD, region->thread_name);
    print_figures(row, stream, &wall_label, &region->wall);
    for (size_t i = 0; i < view->labels.length; i++)
        print_figures(row, stream, &view->labels.items[i], &region->events[i]);
    print_metrics(row, stream, &view->labels, region_values(view, region),
                  region->wall.total.count);
}

static void print_regions(struct csv_row *row, FILE *stream, const struct region_view *view)
{
    for (const hwcount_region *region = view->first; region; region = region->next) {
        char *path = region_path(region);
        csv_text(row, REGION, path);
        free(path);
        print_region(row, stream, view, region);
        for (const hwcount_region *part = region->threads; part; part = part->next)
            print_region(row, stream, view, part);
    }
}

static void print_problems(struct csv_row *row, FILE *stream, const struct region_view *view)
{
    for (const hwcount_region_problem *problem = view->problems; problem; problem = problem->next) {
        csv_text(row, KIND, "problem");
        csv_text(row, NAME, problem->kind);
        csv_count(row, COUNT, problem->count, true);
        csv_text(row, REASON, problem->message);
        csv_text(row, REGION, problem->name);
        csv_print(row, REGION + 1, stream);
    }
}

static void print_csv(struct printer *printer, FILE *stream, const struct report *report)
{
    if (printer->reports == 0)
        print_header(stream);
    struct csv_row row = csv_row_new(COLUMN_COUNT);
    set_context(&row, report);
    print_totals(&row, stream, report);
    print_problems(&row, stream, &report->regions);
    for (size_t i = 0; i < report->measurement->thread_count; i++)
        print_thread(&row, stream, report, &report->measurement->threads[i]);
    for (size_t i = 0; i < report->measurement->part_count; i++)
        print_part(&row, stream, report, &report->measurement->parts[i]);
    print_regions(&row, stream, &report->regions);
    csv_row_free(&row);
}

const struct format csv_format = {print_csv};
