/* Which ranks are in a merge, and what is amiss with them. */
#pragma once

#include "common/launcher.h"
#include "merge/hosts.h"

/* One report of `hwcount stat`. */
struct source {
    long rank;  /* or NO_RANK */
    char *path; /* with the report's number after it, from the second of a file */
    char *host; /* NULL if it does not say */
};

enum problem_kind {
    MISSING,
    DUPLICATE,
    OTHER_JOB,
    OTHER_COMMAND,
    OTHER_EVENTS,
    OVERLAP,
    FAILED,
    PROBLEM_KINDS,
};

struct problem {
    size_t count; /* of ranks */
    long *ranks;  /* of those that have a number */
    size_t rank_count;
    char *example;

    /* After roster_finish. */
    char *ranges; /* "2,5-7"; NULL if none has a number */
    char *message;
};

/* Zero is an empty roster. The first source sets what the others should be like. */
struct roster {
    struct source *sources;
    size_t length;
    size_t expected; /* the ranks of the job, after roster_finish */
    struct hosts hosts;
    struct problem problems[PROBLEM_KINDS];

    char **command; /* ends with NULL */
    size_t word_count;
    char *job;
    uint64_t rank_count;
    void *identities;
};

/* Makes the `position`th report of a file, from 1, the last source. False if it must be left out.
 */
bool roster_admit(struct roster *roster, const struct saved_file *file, size_t position,
                  json_object *report);

/* Notes a problem with the last source. The text is kept for the first of a kind. */
PRINTF_LIKE(3, 4)
void roster_note(struct roster *roster, enum problem_kind kind, const char *format, ...);

void roster_finish(struct roster *roster);
void roster_free(struct roster *roster);

const char *problem_name(enum problem_kind kind);

/* "rank 3", or else its path. The caller frees it. */
char *source_name(const struct source *source);
