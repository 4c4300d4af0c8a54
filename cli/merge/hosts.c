#include "merge/hosts.h"

#include "base/array.h"
#include "os/cgroup.h"
#include "os/cpus.h"

#include <errno.h>
#include <search.h>

/* The tasks of a cgroup while they ran on some CPUs. */
struct scope {
    struct hwc_cpus cpus; /* none stands for all */
    char *cgroup;         /* as "/a/b"; empty for every task */
};

struct host {
    char *name;
    struct scope *scopes;
    size_t scope_count;
};

static int compare_hosts(const void *a, const void *b)
{
    return strcmp(((const struct host *)a)->name, ((const struct host *)b)->name);
}

static struct host *host_named(struct hosts *hosts, const char *name)
{
    struct host **found = tfind(&(struct host){(char *)name}, &hosts->index, compare_hosts);
    if (found) {
        hosts->are_shared = true;
        return *found;
    }
    struct host *host = allocate(1, sizeof *host);
    host->name = must_have(strdup(name));
    must_have(tsearch(host, &hosts->index, compare_hosts));
    return host;
}

static struct hwc_cpus cpus_of(const struct saved_file *file, json_object *report)
{
    const char *list = saved_text(file, report, "cpu_list");
    struct hwc_cpus cpus = {0};
    int result = strcmp(list, "all") == 0 ? 0 : hwc_cpus_parse(&cpus, list);
    if (result == -ENOMEM)
        must_have(NULL);
    if (result < 0)
        saved_reject(file, "'%.40s' is no list of CPUs", list);
    return cpus;
}

/* Reports have the name as it was typed. */
static char *cgroup_path(const char *name)
{
    name += strspn(name, "/");
    size_t length = strlen(name);
    while (length && name[length - 1] == '/')
        length--;
    return formatted("%s%.*s", length ? "/" : "", (int)length, name);
}

static bool share_a_cpu(const struct hwc_cpus *a, const struct hwc_cpus *b)
{
    for (size_t i = 0; i < a->length; i++)
        if (hwc_cpus_contain(b, a->items[i]))
            return true;
    return !a->length || !b->length;
}

static bool overlap(const struct scope *a, const struct scope *b)
{
    return (hwc_cgroup_is_within(a->cgroup, b->cgroup) ||
            hwc_cgroup_is_within(b->cgroup, a->cgroup)) &&
           share_a_cpu(&a->cpus, &b->cpus);
}

/* False if it overlaps one of the first `earlier` scopes. */
static bool add_scope(struct host *host, size_t earlier, struct hwc_cpus cpus, const char *cgroup)
{
    struct scope *scope = must_have(HWC_APPEND(host->scopes, host->scope_count));
    *scope = (struct scope){cpus, cgroup_path(cgroup)};
    for (size_t i = 0; i < earlier; i++)
        if (overlap(&host->scopes[i], scope))
            return false;
    return true;
}

bool hosts_add(struct hosts *hosts, const char *name, const struct saved_file *file,
               json_object *report)
{
    struct host *host = host_named(hosts, name);
    size_t earlier = host->scope_count;
    if (!saved_has(report, "cpu_list"))
        return true;
    if (!saved_has(report, "cgroups"))
        return add_scope(host, earlier, cpus_of(file, report), "");

    json_object *cgroups = saved_member(file, report, "cgroups", json_type_array);
    bool is_apart = true;
    for (size_t i = 0; i < json_object_array_length(cgroups); i++) {
        const char *cgroup = saved_text(file, json_object_array_get_idx(cgroups, i), "cgroup");
        is_apart &= add_scope(host, earlier, cpus_of(file, report), cgroup);
    }
    return is_apart;
}

static void free_host(void *item)
{
    struct host *host = item;
    for (size_t i = 0; i < host->scope_count; i++) {
        free(host->scopes[i].cpus.items);
        free(host->scopes[i].cgroup);
    }
    free(host->scopes);
    free(host->name);
    free(host);
}

void hosts_free(struct hosts *hosts)
{
    tdestroy(hosts->index, free_host);
}
