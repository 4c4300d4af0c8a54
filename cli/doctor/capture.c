#include "doctor/capture.h"

#include "arch/cpu_model.h"
#include "common/fail.h"
#include "diagnose/access.h"
#include "diagnose/hypervisor.h"
#include "events/powercap.h"
#include "os/files.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#define CPUS "/sys/devices/system/cpu"

/* A star stands for every entry of a folder. */
static const char *const copied[] = {
    HWC_PMU_ROOT "/*/type",
    HWC_PMU_ROOT "/*/cpus",
    HWC_PMU_ROOT "/*/cpumask",
    HWC_PMU_ROOT "/*/rdpmc",
    HWC_PMU_ROOT "/*/format/*",
    HWC_PMU_ROOT "/*/events/*",
    HWC_PMU_ROOT "/*/caps/*",
    CPUS "/possible",
    CPUS "/online",
    CPUS "/smt/active",
    CPUS "/*/topology/physical_package_id",
    CPUS "/*/topology/die_id",
    CPUS "/*/topology/core_id",
    CPUS "/*/regs/identification/midr_el1",
    HWC_POWERCAP_ROOT "/*/name",
    HWC_POWERCAP_ROOT "/*/max_energy_range_uj",
    HWC_PARANOID_FILE,
    "/proc/sys/kernel/perf_user_access",
    "/proc/sys/kernel/perf_event_mlock_kb",
    "/proc/sys/kernel/perf_event_max_sample_rate",
    "/proc/sys/kernel/perf_event_max_stack",
    "/proc/sys/kernel/nmi_watchdog",
};

struct capture {
    const char *folder;
    size_t files;
};

static void save(struct capture *capture, const char *path, const char *text)
{
    HWC_AUTO_FREE char *full = formatted("%s%s", capture->folder, path);
    for (char *slash = full + strlen(capture->folder); (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        if (mkdir(full, 0777) < 0 && errno != EEXIST)
            fail("cannot make %s: %s", full, strerror(errno));
        *slash = '/';
    }
    FILE *file = fopen(full, "wxe");
    if (!file || fprintf(file, "%s\n", text) < 0 || fclose(file) != 0)
        fail("cannot write to %s: %s", full, strerror(errno));
    capture->files++;
}

/* A file that this user can't read is of no use to the library either. */
static void copy(struct capture *capture, const char *path)
{
    static char text[64 * 1024];
    int result = hwc_file_text(text, sizeof text, "%s", path);
    if (result == 0)
        save(capture, path, text);
    else if (result == -EMFILE || result == -ENFILE || result == -ENOMEM)
        fail("cannot read %s: %s", path, strerror(-result));
}

/* `known` is a path; `pattern` continues it. */
static void copy_matches(struct capture *capture, const char *known, const char *pattern)
{
    const char *star = strchrnul(pattern, '*');
    HWC_AUTO_FREE char *path = formatted("%s%.*s", known, (int)(star - pattern), pattern);
    if (!*star) {
        copy(capture, path);
        return;
    }
    struct hwc_names names;
    hwc_folder_list(&names, "%s", path);
    for (size_t i = 0; i < names.length; i++) {
        HWC_AUTO_FREE char *entry = formatted("%s%s", path, names.items[i]);
        copy_matches(capture, entry, star + 1);
    }
    hwc_names_free(&names);
}

/* The real files hold serial numbers and asset tags, so these say only what was concluded. */
static void save_identity(struct capture *capture)
{
    struct hwc_cpu_model cpu = hwc_cpu_model(0);
    HWC_AUTO_FREE char *cpuinfo =
        formatted("vendor_id\t: %s\ncpu family\t: %u\nmodel\t\t: %u\nstepping\t: %u", cpu.vendor,
                  cpu.family, cpu.model, cpu.stepping);
    save(capture, "/proc/cpuinfo", cpuinfo);

    const struct hwc_hypervisor *hypervisor = hwc_hypervisor();
    if (hypervisor)
        save(capture, HWC_HYPERVISOR_FILE, hypervisor->signs[0]);
    if (hypervisor && hypervisor->mark.file)
        save(capture, hypervisor->mark.file, hypervisor->mark.text);
}

/* Files left from another machine would blend with this one's. */
static void claim_folder(const char *folder)
{
    if (mkdir(folder, 0777) == 0)
        return;
    DIR *listing = errno == EEXIST ? opendir(folder) : NULL;
    if (!listing)
        fail("cannot make the folder '%s': %s", folder, strerror(errno));
    for (const struct dirent *entry; (entry = readdir(listing));)
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            fail("%s is not empty. Fix: capture into a new folder", folder);
    closedir(listing);
}

size_t capture_machine(const char *folder)
{
    struct capture capture = {folder};
    claim_folder(folder);
    for (size_t i = 0; i < LENGTH(copied); i++)
        copy_matches(&capture, "", copied[i]);
    save_identity(&capture);
    return capture.files;
}
