#include "stat/follower.h"

#include "base/array.h"
#include "base/text.h"
#include "os/cgroup.h"
#include "os/cpus.h"
#include "stat/reader.h"

#include <glob.h>
#include <search.h>
#include <string.h>
#include <unistd.h>

/* A name. Its cgroup may be removed and made again, as when a service restarts. */
struct member {
    char *folder;
    int watch;
    struct reader reader; /* with no set once it has gone, or if it can't be counted */
    hwcount_value *values;
    bool is_listed, has_complained;
};

struct follower {
    const struct counters *counters;
    char *root;
    char **patterns;
    size_t pattern_count;
    hwcount_value *totals; /* which tell only why an event can't be counted */
    bool started;

    struct member **members;
    size_t member_count;
    void *index;
};

static int compare_members(const void *a, const void *b)
{
    return strcmp(((const struct member *)a)->folder, ((const struct member *)b)->folder);
}

static size_t event_count(const struct follower *follower)
{
    return follower->counters->labels->length;
}

static const char *name_of(const struct follower *follower, const char *folder)
{
    const char *name = folder + strlen(follower->root);
    return *name ? name : "/";
}

static hwcount_set *open_set(const struct follower *follower, const char *folder, uint32_t flags,
                             hwcount_error **error)
{
    const struct request *request = follower->counters->request;
    hwcount_options options = {sizeof options, HWCOUNT_CGROUP,
                               .flags = HWCOUNT_ALLOW_MISSING | flags,
                               .cpus = request->machine.cpus, .cgroup = folder};
    return hwcount_open(request->events, &options, error);
}

static void stop_counting(struct member *member)
{
    if (!member->reader.set)
        return;
    reader_close(&member->reader);
    close(member->watch);
    member->reader = (struct reader){0};
}

/* An event that the root can count and this cgroup can't has met a limit, which may pass. */
static const char *find_shortfall(const struct follower *follower, const hwcount_set *set)
{
    if (hwcount_event_count(set) != event_count(follower))
        return "the events that were asked for have changed";
    for (size_t i = 0; i < event_count(follower); i++)
        if (hwcount_event(set, i)->error && follower->totals[i].status != HWCOUNT_UNAVAILABLE)
            return hwcount_error_message(hwcount_event(set, i)->error);
    return NULL;
}

static void begin_counting(const struct follower *follower, struct member *member)
{
    hwcount_error *error = hwc_cgroup_open(member->folder, &member->watch);
    hwcount_set *set = error ? NULL : open_set(follower, member->folder, 0, &error);
    const char *obstacle = set ? find_shortfall(follower, set) : hwcount_error_message(error);
    if (!obstacle) {
        member->reader.set = set;
        return;
    }
    if (!member->has_complained && access(member->folder, F_OK) == 0) {
        complain("cannot count cgroup %s for now: %s", name_of(follower, member->folder), obstacle);
        member->has_complained = true;
    }
    hwcount_close(set);
    if (!set)
        hwcount_error_free(error);
    if (member->watch >= 0)
        close(member->watch);
}

static struct member *find_member(const struct follower *follower, const char *folder)
{
    struct member **found =
        tfind(&(struct member){(char *)folder}, &follower->index, compare_members);
    return found ? *found : NULL;
}

/* It is reported at once, at 0, so that a rate includes its first interval. */
static struct member *add_member(struct follower *follower, const char *folder)
{
    struct member *member = allocate(1, sizeof *member);
    member->folder = must_have(strdup(folder));
    member->values = allocate(event_count(follower), sizeof *member->values);
    must_have(tsearch(member, &follower->index, compare_members));
    must_have(HWC_APPEND(follower->members, follower->member_count));
    follower->members[follower->member_count - 1] = member;
    begin_counting(follower, member);
    if (member->reader.set)
        memcpy(member->values, follower->totals, event_count(follower) * sizeof *member->values);
    return member;
}

static void meet(struct follower *follower, const char *match)
{
    /* The match may have dots or links in it. */
    HWC_AUTO_FREE char *folder = NULL;
    struct member *member = find_member(follower, match);
    if (!member) {
        folder = realpath(match, NULL);
        if (!folder || !hwc_cgroup_is_within(folder, follower->root))
            return;
        member = find_member(follower, folder);
    }
    if (!member)
        member = add_member(follower, folder);
    else if (!member->reader.set && !member->is_listed)
        begin_counting(follower, member);
    member->is_listed = true;
}

/* Gives how many match. */
static size_t look_for(struct follower *follower, const char *pattern)
{
    /* systemd's names have backslashes. The last slash leaves out files. */
    HWC_AUTO_FREE char *folders = formatted("%s/", pattern);
    glob_t found = {0};
    if (glob(folders, GLOB_NOESCAPE | GLOB_NOSORT, NULL, &found) == GLOB_NOSPACE)
        must_have(NULL);
    size_t count = found.gl_pathc;
    for (size_t i = 0; i < count; i++) {
        found.gl_pathv[i][strlen(found.gl_pathv[i]) - 1] = '\0';
        meet(follower, found.gl_pathv[i]);
    }
    globfree(&found);
    return count;
}

static void add_pattern(struct follower *follower, struct hwc_text text)
{
    if (!text.length)
        fail("the name of the cgroup is empty");
    HWC_AUTO_FREE char *name = formatted("%.*s", HWC_TEXT_ARGUMENTS(text));
    const char *below = hwc_cgroup_is_within(name, follower->root) ? name_of(follower, name) : name;
    *(char **)must_have(HWC_APPEND(follower->patterns, follower->pattern_count)) =
        formatted("%s/%s", follower->root, below + strspn(below, "/"));
}

void follower_open(struct counters *counters)
{
    struct follower *follower = counters->follower = allocate(1, sizeof *follower);
    follower->counters = counters;
    must_succeed(hwc_cgroup_root(&follower->root));
    struct hwc_text list = hwc_text_of(counters->request->cgroup_list);
    do
        add_pattern(follower, hwc_text_cut(&list, ','));
    while (list.length);

    /* The root is always there, and shows what can be counted. */
    hwcount_error *error;
    hwcount_set *set = open_set(follower, follower->root, HWCOUNT_STOPPED, &error);
    must_succeed(error);
    counters_accept(counters, HWCOUNT_CPUS, set);
    follower->totals = allocate(event_count(follower), sizeof *follower->totals);
    for (size_t i = 0; i < event_count(follower); i++) {
        const hwcount_error *refusal = hwcount_event(set, i)->error;
        follower->totals[i] =
            refusal ? value_kept((hwcount_value){.reason = hwcount_error_message(refusal)})
                    : NOTHING_YET;
    }
    hwcount_close(set);
}

void follower_start(struct follower *follower)
{
    follower->started = true;
    for (size_t i = 0; i < follower->pattern_count; i++)
        if (!look_for(follower, follower->patterns[i]))
            complain("no cgroup matches %s yet", follower->patterns[i]);
}

/* While one that -C names is offline no new set can open, so the old one goes on with the rest. */
static bool has_all_its_cpus(const struct follower *follower)
{
    struct hwc_cpus cpus = {0};
    hwcount_error *error = hwc_cpus_choose(&cpus, follower->counters->request->machine.cpus);
    bool has_all = !error;
    hwcount_error_free(error);
    free(cpus.items);
    return has_all;
}

static void read_member(const struct follower *follower, struct member *member)
{
    struct reader *reader = &member->reader;
    if (!reader->set) {
        memset(member->values, 0, event_count(follower) * sizeof *member->values);
        return;
    }
    /* Asked first, so that the reading has all that it ever counted. */
    bool is_removed = hwc_cgroup_is_removed(member->watch);
    reader_advance(reader);
    for (size_t i = 0; i < event_count(follower); i++) {
        member->values[i] = hwcount_delta(reader->earlier, reader->latest, i);
        if (member->values[i].status == HWCOUNT_UNAVAILABLE)
            member->values[i].reason = NULL; /* it ends with the set */
    }
    if (is_removed || (hwcount_cpus_changed(reader->latest) && has_all_its_cpus(follower)))
        stop_counting(member);
}

static void free_member(void *item)
{
    struct member *member = item;
    stop_counting(member);
    free(member->folder);
    free(member->values);
    free(member);
}

void follower_read(struct follower *follower)
{
    size_t kept = 0;
    for (size_t i = 0; i < follower->member_count; i++) {
        struct member *member = follower->members[i];
        /* One that has gone was reported once more, with its last counts. */
        if (!member->is_listed && !member->reader.set) {
            tdelete(member, &follower->index, compare_members);
            free_member(member);
            continue;
        }
        read_member(follower, member);
        member->is_listed = false;
        follower->members[kept++] = member;
    }
    follower->member_count = kept;
    for (size_t i = 0; follower->started && i < follower->pattern_count; i++)
        look_for(follower, follower->patterns[i]);
}

void follower_measure(const struct follower *follower, struct measurement *measurement)
{
    memcpy(measurement->values, follower->totals,
           event_count(follower) * sizeof *measurement->values);
    for (size_t i = 0; i < follower->member_count; i++) {
        const struct member *member = follower->members[i];
        *(struct part *)must_have(HWC_APPEND(measurement->parts, measurement->part_count)) =
            (struct part){PART_CGROUP, name_of(follower, member->folder), .values = member->values};
    }
}

void follower_close(struct follower *follower)
{
    tdestroy(follower->index, free_member);
    for (size_t i = 0; i < follower->pattern_count; i++)
        free(follower->patterns[i]);
    free(follower->patterns);
    free(follower->members);
    free(follower->totals);
    free(follower->root);
    free(follower);
}
