/* What the metric files say: docs/metrics.md. */
#pragma once

#include "events/nearest.h"
#include "os/files.h"

enum { MAX_METRIC_FILE = 1 << 20, MAX_METRICS = 4096, MAX_METHODS = 64 };

/* Formulas call wall time this. It is in nanoseconds, as the clocks are. */
#define WALL_TIME "wall"

/* One way to get a metric. */
struct method {
    const char *text; /* a formula, or else why there is none */
    bool is_formula;
    const char *chips; /* patterns with spaces between them; NULL for any chip */
    enum { ANY_SMT, WITH_SMT, WITHOUT_SMT } smt;
};

struct metric {
    const char *name, *description;
    const char *group;   /* NULL if it is in none */
    const char *unit;    /* "" for a plain number; follows the value in a table */
    const char *reading; /* what it means when it is its group's largest; or NULL */
    bool is_share;       /* from 0 to 1 */
    bool is_unasked;     /* shown whenever its events are counted */
    bool is_built_in;
    double slack; /* a result this far out of range is taken as the bound */
    struct method *methods;
    size_t method_count;
};

/* Zero is an empty book. */
struct book {
    struct metric *metrics;
    size_t length;
    size_t *by_name;           /* the index of each, in the order of their names */
    struct hwc_names texts;    /* the files, which all strings above point into */
    struct hwc_names problems; /* one for each file that was left out */
};

void book_add_built_in(struct book *book);

/* Just the one file that has the metrics that are shown unasked. */
void book_add_unasked(struct book *book);

/* A user's metric replaces a built-in one of its name. */
void book_add_users(struct book *book);

/* Adds all of a file, or else a problem. Consumes `text`. */
void book_add_file(struct book *book, const char *path, char *text, bool is_built_in);

/* Ignores letter case. NULL if there is none. */
const struct metric *book_find(const struct book *book, struct hwc_text name);

/* Visits the names of all groups and metrics, built in or the user's. */
void book_each_name(hwcount_name_visitor *visit, void *context);

/* Offers `nearest` the names of a book's groups and metrics. */
void book_offer_names(const struct book *book, struct hwc_nearest *nearest);

void book_free(struct book *book);
