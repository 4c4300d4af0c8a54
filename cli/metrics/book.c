#include "metrics/book.h"

#include "base/array.h"
#include "common/fail.h"
#include "common/text.h"
#include "events/data.h"
#include "metrics/formula.h"
#include "os/user_files.h"

#include <errno.h>

enum { MAX_NAME = 64 };

/* Its functions give NULL, or what is wrong with the line. */
struct reader {
    struct book file; /* only the metrics */
    size_t room;
    bool is_built_in;
    char *rest; /* of the line */
    const char *group;
    struct metric *metric; /* the one being read, or NULL */
    struct method *method; /* its last, or NULL */
};

/* The first place in `by_name` that does not come before `name`. */
static size_t rank_of(const struct book *book, struct hwc_text name)
{
    size_t low = 0;
    for (size_t high = book->length; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (hwc_text_compare(hwc_text_of(book->metrics[book->by_name[middle]].name), name) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Gives a metric that has only its name. */
static struct metric *add_metric(struct book *book, const char *name)
{
    size_t rank = rank_of(book, hwc_text_of(name)), index = book->length, ranks = index;
    must_have(HWC_APPEND(book->by_name, ranks));
    memmove(book->by_name + rank + 1, book->by_name + rank, (index - rank) * sizeof *book->by_name);
    book->by_name[rank] = index;
    struct metric *metric = must_have(HWC_APPEND(book->metrics, book->length));
    metric->name = name;
    return metric;
}

/* Cuts the first word off `*rest`, in place. */
static char *cut_word(char **rest)
{
    char *word = *rest, *end = word + strcspn(word, " \t");
    *rest = end + strspn(end, " \t");
    *end = '\0';
    return word;
}

static const char *check_name(const char *name)
{
    size_t length = 0;
    while (hwc_is_letter(name[length]) || hwc_is_digit(name[length]) || name[length] == '_' ||
           name[length] == '-')
        length++;
    if (!hwc_is_letter(*name) || name[length] || length > MAX_NAME)
        return text_keptf("'%.*s' is no name. Fix: use up to %d letters, digits, _ and -, "
                          "beginning with a letter",
                          MAX_NAME, name, MAX_NAME);
    return hwc_text_is(hwc_text_of(name), WALL_TIME) ? "that name stands for wall time" : NULL;
}

static const char *end_metric(struct reader *reader)
{
    const struct metric *metric = reader->metric;
    reader->metric = NULL;
    reader->method = NULL;
    return metric && !metric->method_count ? text_keptf("%s has no formula", metric->name) : NULL;
}

static const char *read_group(struct reader *reader)
{
    const char *problem = end_metric(reader);
    reader->group = reader->rest;
    return problem ? problem : check_name(reader->rest);
}

static const char *read_metric(struct reader *reader)
{
    const char *name = cut_word(&reader->rest), *problem;
    if ((problem = end_metric(reader)) || (problem = check_name(name)))
        return problem;
    if (book_find(&reader->file, hwc_text_of(name)))
        return text_keptf("%s is defined twice", name);
    if (reader->file.length == reader->room)
        return text_keptf("there are more than %d metrics", MAX_METRICS);
    reader->metric = add_metric(&reader->file, name);
    *reader->metric =
        (struct metric){name, reader->rest, reader->group, "", .is_built_in = reader->is_built_in};
    return NULL;
}

static const char *add_method(struct reader *reader, struct method method)
{
    struct metric *metric = reader->metric;
    if (metric->method_count == MAX_METHODS)
        return text_keptf("a metric has at most %d formulas", MAX_METHODS);
    reader->method = must_have(HWC_APPEND(metric->methods, metric->method_count));
    *reader->method = method;
    return NULL;
}

/* Tests check the built-in formulas, so that `stat` need not at every start. */
static const char *read_formula(struct reader *reader)
{
    struct formula formula = {0};
    const char *problem =
        reader->is_built_in ? NULL : formula_parse(&formula, reader->rest, NULL, NULL);
    formula_free(&formula);
    return problem ? problem : add_method(reader, (struct method){reader->rest, true});
}

static const char *read_none(struct reader *reader)
{
    return add_method(reader, (struct method){reader->rest, false});
}

static const char *read_on(struct reader *reader)
{
    if (reader->method->chips)
        return "a formula has one 'on', which may name several chips";
    for (char *tab = reader->rest; (tab = strchr(tab, '\t'));)
        *tab = ' ';
    reader->method->chips = reader->rest;
    return NULL;
}

static const char *read_when(struct reader *reader)
{
    bool with_smt = hwc_text_is(hwc_text_of(reader->rest), "smt");
    reader->method->smt = with_smt ? WITH_SMT : WITHOUT_SMT;
    return with_smt || hwc_text_is(hwc_text_of(reader->rest), "no-smt") ? NULL
                                                                        : "expected smt or no-smt";
}

static const char *read_unit(struct reader *reader)
{
    reader->metric->unit = reader->rest;
    return NULL;
}

static const char *read_share(struct reader *reader)
{
    reader->metric->is_share = true;
    return read_unit(reader);
}

static const char *read_slack(struct reader *reader)
{
    double *slack = &reader->metric->slack;
    return hwc_string_real(reader->rest, slack) == 0 && *slack >= 0
               ? NULL
               : "expected a number, such as 0.02";
}

static const char *read_reading(struct reader *reader)
{
    reader->metric->reading = reader->rest;
    return reader->group ? NULL : "only a metric in a group has a reading";
}

static const char *read_show(struct reader *reader)
{
    reader->metric->is_unasked = true;
    if (!reader->is_built_in)
        return "only built-in metrics are shown unasked";
    return strcmp(reader->rest, "unasked") == 0 ? NULL : "expected 'unasked'";
}

static const struct {
    const char *keyword;
    enum { ANYWHERE, IN_METRIC, IN_METHOD } place;
    const char *(*read)(struct reader *);
} statements[] = {
    {"formula", IN_METRIC, read_formula}, {"metric", ANYWHERE, read_metric},
    {"on", IN_METHOD, read_on},           {"unit", IN_METRIC, read_unit},
    {"share", IN_METRIC, read_share},     {"group", ANYWHERE, read_group},
    {"none", IN_METRIC, read_none},       {"when", IN_METHOD, read_when},
    {"slack", IN_METRIC, read_slack},     {"reading", IN_METRIC, read_reading},
    {"show", IN_METRIC, read_show},
};

static const char *read_line(struct reader *reader)
{
    struct hwc_text keyword = hwc_text_of(cut_word(&reader->rest));
    for (size_t i = 0; i < LENGTH(statements); i++) {
        if (!hwc_text_is(keyword, statements[i].keyword))
            continue;
        if (statements[i].place == IN_METRIC && !reader->metric)
            return text_keptf("'%s' must follow a metric", keyword.start);
        if (statements[i].place == IN_METHOD && !reader->method)
            return text_keptf("'%s' must follow a formula", keyword.start);
        if (!*reader->rest && statements[i].read != read_share)
            return text_keptf("expected more after '%s'", keyword.start);
        return statements[i].read(reader);
    }
    return text_keptf("unknown keyword '%.32s'. Fix: begin with group, metric, formula, none, on, "
                      "when, unit, share, slack or reading",
                      keyword.start);
}

/* Leaves `*number` at the last line that says something. */
static const char *read_lines(struct reader *reader, char *text, unsigned *number)
{
    struct hwc_text left = hwc_text_of(text);
    for (unsigned next = 1; left.length; next++) {
        struct hwc_text whole = hwc_text_cut(&left, '\n'), line = hwc_text_cut(&whole, '#');
        if (!line.length)
            continue;
        char *start = text + (line.start - text);
        start[line.length] = '\0';
        *number = next;
        reader->rest = start;
        const char *problem = read_line(reader);
        if (problem)
            return problem;
    }
    return end_metric(reader);
}

/* The first of a user's files to have a name keeps it. Leaves `metric` with what is to be freed. */
static void adopt(struct book *book, struct metric *metric)
{
    const struct metric *old =
        metric->is_built_in ? NULL : book_find(book, hwc_text_of(metric->name));
    if (old && !old->is_built_in)
        return;
    struct metric *place =
        old ? &book->metrics[old - book->metrics] : add_metric(book, metric->name);
    struct metric replaced = *place;
    *place = *metric;
    place->group = metric->group ? metric->group : replaced.group;
    *metric = replaced;
}

static void add_problem(struct book *book, char *problem)
{
    *(char **)must_have(HWC_APPEND(book->problems.items, book->problems.length)) = problem;
}

void book_add_file(struct book *book, const char *path, char *text, bool is_built_in)
{
    *(char **)must_have(HWC_APPEND(book->texts.items, book->texts.length)) = text;
    struct reader reader = {.room = MAX_METRICS - book->length, .is_built_in = is_built_in};
    unsigned number = 0;
    const char *problem = read_lines(&reader, text, &number);
    if (problem)
        add_problem(book, formatted("%s:%u: %s", path, number, problem));
    for (size_t i = 0; !problem && i < reader.file.length; i++)
        adopt(book, &reader.file.metrics[i]);
    book_free(&reader.file);
}

void book_add_unasked(struct book *book)
{
    const struct hwc_data_file *file = hwc_data_find("metrics", hwc_text_of("core"));
    book_add_file(book, file->name, must_have(strdup(file->text)), true);
}

void book_add_built_in(struct book *book)
{
    for (const struct hwc_data_file *file = NULL; (file = hwc_data_next("metrics", file));)
        book_add_file(book, file->name, must_have(strdup(file->text)), true);
}

/* No-break spaces come with text that is copied from a page. */
static char *with_plain_spaces(char *text)
{
    char *to = text;
    for (const char *at = text; *at; at++) {
        bool is_no_break = at[0] == '\xc2' && at[1] == '\xa0';
        *to++ = is_no_break ? ' ' : *at;
        at += is_no_break;
    }
    *to = '\0';
    return text;
}

static void add_users_file(struct book *book, const char *path)
{
    char *text;
    size_t length;
    int result = hwc_user_file_read(path, &text, &length);
    const char *problem = NULL;
    if (result == -EFBIG || (!result && length > MAX_METRIC_FILE))
        problem = "it is larger than 1 MiB";
    else if (result < 0)
        problem = result == -EINVAL ? "it is not a regular file" : strerror(-result);
    else if (strlen(text) != length)
        problem = "it is not UTF-8 text. Fix: save it as UTF-8";
    if (problem) {
        add_problem(book, formatted("%s: %s", path, problem));
        free(text);
    } else {
        book_add_file(book, path, with_plain_spaces(text), false);
    }
}

static int add_users_folder(struct book *book, const char *folder)
{
    struct hwc_names files;
    int result = hwc_user_folder_list(&files, folder);
    for (size_t i = 0; i < files.length; i++) {
        HWC_AUTO_FREE char *path = formatted("%s/%s", folder, files.items[i]);
        if (hwc_text_matches(hwc_text_of("*.txt"), files.items[i]))
            add_users_file(book, path);
    }
    hwc_names_free(&files);
    return result;
}

void book_add_users(struct book *book)
{
    struct hwc_names named = {0}, standard = {0};
    if (hwc_folders_in_variable("HWCOUNT_METRIC_PATH", &named) || hwc_xdg_data_folders(&standard))
        must_have(NULL);
    for (size_t i = 0; i < named.length; i++)
        if (add_users_folder(book, named.items[i]) < 0)
            add_users_file(book, named.items[i]);
    for (size_t i = 0; i < standard.length; i++) {
        HWC_AUTO_FREE char *folder = formatted("%s/metrics", standard.items[i]);
        add_users_folder(book, folder);
    }
    hwc_names_free(&named);
    hwc_names_free(&standard);
}

const struct metric *book_find(const struct book *book, struct hwc_text name)
{
    size_t rank = rank_of(book, name);
    const struct metric *metric = rank < book->length ? &book->metrics[book->by_name[rank]] : NULL;
    return metric && hwc_text_is(name, metric->name) ? metric : NULL;
}

static void visit_names(const struct book *book, hwcount_name_visitor *visit, void *context)
{
    const char *group = "";
    for (size_t i = 0; i < book->length; i++) {
        const struct metric *metric = &book->metrics[i];
        if (metric->group && strcmp(metric->group, group) != 0) {
            group = metric->group;
            if (!book_find(book, hwc_text_of(group)))
                visit(group, "A group of metrics", context);
        }
        visit(metric->name, metric->description, context);
    }
}

void book_each_name(hwcount_name_visitor *visit, void *context)
{
    struct book book = {0};
    book_add_built_in(&book);
    book_add_users(&book);
    visit_names(&book, visit, context);
    book_free(&book);
}

static void offer_name(const char *name, const char *description, void *nearest)
{
    (void)description;
    hwc_nearest_offer(nearest, name);
}

void book_offer_names(const struct book *book, struct hwc_nearest *nearest)
{
    visit_names(book, offer_name, nearest);
}

void book_free(struct book *book)
{
    for (size_t i = 0; i < book->length; i++)
        free(book->metrics[i].methods);
    free(book->metrics);
    free(book->by_name);
    hwc_names_free(&book->texts);
    hwc_names_free(&book->problems);
}
