#include "stat/machine_request.h"

#include "base/array.h"
#include "common/fail.h"
#include "common/text.h"
#include "os/cgroup.h"
#include "stat/request.h"

#include <string.h>
#include <unistd.h>

const char *part_kind_name(enum part_kind kind)
{
    static const char *const names[] = {[PART_CGROUP] = "cgroup",
                                        [PART_SOCKET] = "socket",
                                        [PART_CORE] = "core",
                                        [PART_CPU] = "cpu"};
    return names[kind];
}

static void add_cgroup(struct machine_request *request, const char *name)
{
    struct cgroup_choice choice = {0};
    must_succeed(hwc_cgroup_find(name, &choice.folder));
    for (size_t i = 0; i < request->cgroup_count; i++) {
        struct cgroup_choice *other = &request->cgroups[i];
        if (strcmp(other->folder, choice.folder) == 0) {
            free(choice.folder);
            return;
        }
        other->is_nested |= hwc_cgroup_is_within(other->folder, choice.folder);
        choice.is_nested |= hwc_cgroup_is_within(choice.folder, other->folder);
    }
    must_succeed(hwc_cgroup_open(choice.folder, &choice.watch));
    choice.name = must_have(strdup(name));
    *(struct cgroup_choice *)must_have(HWC_APPEND(request->cgroups, request->cgroup_count)) =
        choice;
}

void machine_request_add_cgroups(struct machine_request *request, char *list)
{
    for (const char *name; (name = strsep(&list, ","));)
        add_cgroup(request, name + strspn(name, " "));
}

void machine_request_split(struct machine_request *request, enum part_kind kind)
{
    if (request->split && request->split != kind)
        fail("choose one of --per-cpu, --per-core and --per-socket");
    request->split = kind;
}

void machine_request_check(const struct request *request)
{
    const struct machine_request *machine = &request->machine;
    if (machine->direct && (machine->cgroup_count || request->target_count || request->per_thread ||
                            request->rerun || !request->events))
        fail("--direct counts whole CPUs and sockets, all at once, so it needs -e and can't be "
             "combined with -p, -t, -G, --per-thread or --rerun");
    if (machine->split && !machine->chosen)
        fail("--per-%s needs -a, -C or -G", part_kind_name(machine->split));
    if (machine->chosen && (request->target_count || request->per_thread))
        fail("-a, -C and -G count whatever runs there, so they can't be combined with -p, -t or "
             "--per-thread");
    if ((machine->split || machine->cgroup_count > 1) && (request->runs > 1 || request->rerun))
        fail("%s gives totals only, so it can't be combined with several cgroups or rows by CPU, "
             "core or socket",
             request->rerun ? "--rerun" : "-r");
}

bool machine_request_cgroups_ended(const struct machine_request *request)
{
    for (size_t i = 0; i < request->cgroup_count; i++)
        if (!hwc_cgroup_is_removed(request->cgroups[i].watch))
            return false;
    return request->cgroup_count > 0;
}

char *machine_request_describe(const struct machine_request *request)
{
    char *text = NULL;
    for (size_t i = 0; i < request->cgroup_count; i++) {
        text_append(&text, ", ", "cgroup");
        text_append(&text, " ", request->cgroups[i].name);
    }
    if (request->cpus) {
        text_append(&text, " on ", strpbrk(request->cpus, ",-") ? "CPUs" : "CPU");
        text_append(&text, " ", request->cpus);
    }
    return text ? text : formatted("all CPUs");
}

void machine_request_free(struct machine_request *request)
{
    for (size_t i = 0; i < request->cgroup_count; i++) {
        free(request->cgroups[i].name);
        free(request->cgroups[i].folder);
        close(request->cgroups[i].watch);
    }
    free(request->cgroups);
    free(request->cpus);
}
