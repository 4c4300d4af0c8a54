#include "merge/roster.h"

#include "base/array.h"
#include "common/text.h"
#include "common/units.h"

#include <search.h>
#include <sys/stat.h>

enum { LONGEST_RANGES = 60 };

static const struct {
    const char *name, *heading;
} kinds[PROBLEM_KINDS] = {
    [MISSING] = {"missing", "Missing"},
    [DUPLICATE] = {"duplicate", "Duplicate, and counted once"},
    [OTHER_JOB] = {"mismatched-job", "Mismatched job, and left out"},
    [OTHER_COMMAND] = {"mismatched-command", "Mismatched command"},
    [OTHER_EVENTS] = {"mismatched-events", "Mismatched events"},
    [OVERLAP] = {"overlap", "Overlapping"},
    [FAILED] = {"failed", "Failed"},
};

const char *problem_name(enum problem_kind kind)
{
    return kinds[kind].name;
}

char *source_name(const struct source *source)
{
    return source->rank == NO_RANK ? formatted("%s", source->path)
                                   : formatted("rank %ld", source->rank);
}

void roster_note(struct roster *roster, enum problem_kind kind, const char *format, ...)
{
    const struct source *source = &roster->sources[roster->length - 1];
    struct problem *problem = &roster->problems[kind];
    if (source->rank != NO_RANK)
        *(long *)must_have(HWC_APPEND(problem->ranks, problem->rank_count)) = source->rank;
    if (problem->count++)
        return;
    va_list arguments;
    va_start(arguments, format);
    HWC_AUTO_FREE char *text = must_have(text_vformat(format, arguments));
    va_end(arguments);
    problem->example = formatted("%s %s", source->path, text);
}

static char *copy_if_any(const char *text)
{
    return text ? must_have(strdup(text)) : NULL;
}

static char *describe_job(long rank, uint64_t rank_count, const char *job)
{
    if (rank == NO_RANK)
        return formatted("no job");
    char *text = job ? formatted("job %s", job) : formatted("a job");
    if (rank_count)
        text_append(&text, " of ", readable_count(rank_count).text);
    return text;
}

static int compare_texts(const void *a, const void *b)
{
    return strcmp(a, b);
}

/* Without a rank, only the very same report is known to be a duplicate. */
static bool is_duplicate(struct roster *roster, long rank, FILE *stream, size_t position)
{
    struct stat file = {0};
    if (rank == NO_RANK)
        fstat(fileno(stream), &file);
    char *identity = formatted("%ld %ju %ju %zu", rank, (uintmax_t)file.st_dev,
                               (uintmax_t)file.st_ino, rank == NO_RANK ? position : 0);
    if (*(char **)must_have(tsearch(identity, &roster->identities, compare_texts)) == identity)
        return false;
    free(identity);
    return true;
}

static const char *word_at(json_object *command, size_t index)
{
    const char *word = json_object_get_string(json_object_array_get_idx(command, index));
    return word ? word : "";
}

static void keep_command(struct roster *roster, json_object *command)
{
    roster->word_count = json_object_array_length(command);
    roster->command = allocate(roster->word_count + 1, sizeof *roster->command);
    for (size_t i = 0; i < roster->word_count; i++)
        roster->command[i] = copy_if_any(word_at(command, i));
}

static bool is_same_command(const struct roster *roster, json_object *command)
{
    bool same = json_object_array_length(command) == roster->word_count;
    for (size_t i = 0; same && i < roster->word_count; i++)
        same = strcmp(word_at(command, i), roster->command[i]) == 0;
    return same;
}

static void free_source(struct source *source)
{
    free(source->path);
    free(source->host);
}

bool roster_admit(struct roster *roster, const struct saved_file *file, size_t position,
                  json_object *report)
{
    json_object *command = saved_member(file, report, "command", json_type_array);
    uint64_t rank_count = saved_count_or(file, report, "rank_count", 0);
    uint64_t rank = saved_count_or(file, report, "rank", 0);
    if (rank_count > MAX_RANKS || rank > MAX_RANKS)
        saved_reject(file, "a job may have at most %d ranks", MAX_RANKS);
    if (rank_count && rank >= rank_count)
        saved_reject(file, "a job of %" PRIu64 " has no rank %" PRIu64, rank_count, rank);

    struct source *source = must_have(HWC_APPEND(roster->sources, roster->length));
    *source = (struct source){
        saved_has(report, "rank") ? (long)rank : NO_RANK,
        position > 1 ? formatted("%s (report %zu)", file->path, position) : copy_if_any(file->path),
        copy_if_any(saved_text_or(file, report, "host", NULL)),
    };
    HWC_AUTO_FREE char *job =
        describe_job(source->rank, rank_count, saved_text_or(file, report, "job", NULL));
    if (roster->length == 1) {
        keep_command(roster, command);
        roster->job = copy_if_any(job);
        roster->rank_count = source->rank == NO_RANK ? 0 : rank_count;
    }

    const char *first = roster->sources[0].path;
    if (strcmp(job, roster->job) != 0) {
        roster_note(roster, OTHER_JOB, "is from %s, and %s from %s", job, first, roster->job);
    } else if (is_duplicate(roster, source->rank, file->stream, position)) {
        roster_note(roster, DUPLICATE, "repeats an earlier report");
    } else {
        if (!is_same_command(roster, command))
            roster_note(roster, OTHER_COMMAND, "ran another than %s", first);
        if (source->rank != NO_RANK && source->host &&
            !hosts_add(&roster->hosts, source->host, file, report))
            roster_note(roster, OVERLAP, "counts the same CPUs of %s as another rank",
                        source->host);
        return true;
    }
    free_source(&roster->sources[--roster->length]);
    return false;
}

static int compare_ranks(const void *a, const void *b)
{
    long left = *(const long *)a, right = *(const long *)b;
    return (left > right) - (left < right);
}

static void print_range(FILE *list, long first, long last)
{
    fprintf(list, first == last ? "%s%ld" : "%s%ld-%ld", ftell(list) ? "," : "", first, last);
}

/* The ranges that `ranks` cover, or those below `end` that they don't. Sorts them. */
static char *ranges_of(long *ranks, size_t count, bool gaps, long end)
{
    qsort(ranks, count, sizeof *ranks, compare_ranks);
    char *text = NULL;
    size_t size;
    FILE *list = must_have(open_memstream(&text, &size));
    long next = 0;
    for (size_t i = 0; i < count; i++) {
        long first = ranks[i];
        while (i + 1 < count && ranks[i + 1] <= ranks[i] + 1)
            i++;
        if (!gaps)
            print_range(list, first, ranks[i]);
        else if (next < first)
            print_range(list, next, first - 1);
        next = ranks[i] + 1;
    }
    if (gaps && next < end)
        print_range(list, next, end - 1);
    fclose(list);
    return must_have(text);
}

static void find_missing(struct roster *roster)
{
    HWC_AUTO_FREE long *ranks = allocate(roster->length, sizeof *ranks);
    long end = (long)roster->rank_count;
    for (size_t i = 0; i < roster->length; i++) {
        ranks[i] = roster->sources[i].rank;
        end = ranks[i] >= end ? ranks[i] + 1 : end;
    }
    roster->expected = end ? (size_t)end : roster->length;
    struct problem *missing = &roster->problems[MISSING];
    missing->count = roster->expected - roster->length;
    if (!missing->count)
        return;
    missing->ranges = ranges_of(ranks, roster->length, true, end);
    missing->example =
        formatted("The sums cover only %zu of %zu", roster->length, roster->expected);
}

static void put_in_words(struct problem *problem, const char *heading)
{
    if (!problem->ranges) {
        problem->message = formatted("%s: %zu %s. %s.", heading, problem->count,
                                     problem->count == 1 ? "report" : "reports", problem->example);
        return;
    }
    const char *ranges = problem->ranges;
    size_t shown = strnlen(ranges, LONGEST_RANGES);
    shown += strcspn(ranges + shown, ",");
    problem->message =
        formatted("%s: %s %.*s%s. %s.", heading, strpbrk(ranges, ",-") ? "ranks" : "rank",
                  (int)shown, ranges, ranges[shown] ? " and more" : "", problem->example);
}

void roster_finish(struct roster *roster)
{
    find_missing(roster);
    for (enum problem_kind kind = 0; kind < PROBLEM_KINDS; kind++) {
        struct problem *problem = &roster->problems[kind];
        if (problem->rank_count)
            problem->ranges = ranges_of(problem->ranks, problem->rank_count, false, 0);
        if (problem->count)
            put_in_words(problem, kinds[kind].heading);
    }
}

void roster_free(struct roster *roster)
{
    for (size_t i = 0; i < roster->length; i++)
        free_source(&roster->sources[i]);
    for (struct problem *each = roster->problems; each < roster->problems + PROBLEM_KINDS; each++) {
        free(each->ranks);
        free(each->example);
        free(each->ranges);
        free(each->message);
    }
    free(roster->sources);
    free(roster->job);
    for (size_t i = 0; i < roster->word_count; i++)
        free(roster->command[i]);
    free(roster->command);
    tdestroy(roster->identities, free);
    hosts_free(&roster->hosts);
}
