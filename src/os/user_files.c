#include "os/user_files.h"

#include "base/array.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static int read_regular(int fd, char **text, size_t *length)
{
    struct stat status;
    if (fstat(fd, &status) < 0)
        return -errno;
    if (!S_ISREG(status.st_mode))
        return -EINVAL;
    if (status.st_size > HWC_MAX_USER_FILE)
        return -EFBIG;
    size_t size = (size_t)status.st_size;
    char *all = malloc(size + 1);
    if (!all)
        return -ENOMEM;

    ssize_t got = 0;
    while (*length < size &&
           (got = TEMP_FAILURE_RETRY(read(fd, all + *length, size - *length))) > 0)
        *length += (size_t)got;
    if (got < 0) {
        int result = -errno;
        free(all);
        return result;
    }
    all[*length] = '\0';
    if (!strncmp(all, "\xef\xbb\xbf", 3)) {
        *length -= 3;
        memmove(all, all + 3, *length + 1);
    }
    /* Spreadsheets on a Mac can still end lines with CR alone. */
    for (char *end = all; (end = strchr(end, '\r')); end++)
        if (end[1] != '\n')
            *end = '\n';
    *text = all;
    return 0;
}

int hwc_user_file_read(const char *path, char **text, size_t *length)
{
    *text = NULL;
    *length = 0;
    /* Opening a pipe must not wait for a writer. */
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return -errno;
    int result = read_regular(fd, text, length);
    close(fd);
    return result;
}

static int add_folder(struct hwc_names *folders, struct hwc_text base, const char *ending)
{
    if (!base.length)
        return 0;
    char **folder = HWC_APPEND(folders->items, folders->length);
    if (folder && asprintf(folder, "%.*s%s", HWC_TEXT_ARGUMENTS(base), ending) >= 0)
        return 0;
    if (folder)
        folders->length--;
    return -ENOMEM;
}

static int add_folders(struct hwc_names *folders, struct hwc_text list, const char *ending)
{
    int result = 0;
    while (!result && list.length)
        result = add_folder(folders, hwc_text_cut(&list, ':'), ending);
    return result;
}

static struct hwc_text variable_or(const char *variable, const char *fallback)
{
    const char *value = secure_getenv(variable);
    return hwc_text_of(value && *value ? value : fallback);
}

int hwc_folders_in_variable(const char *variable, struct hwc_names *folders)
{
    return add_folders(folders, variable_or(variable, ""), "");
}

int hwc_xdg_data_folders(struct hwc_names *folders)
{
    struct hwc_text home = variable_or("XDG_DATA_HOME", "");
    int result = home.length
                     ? add_folder(folders, home, "/hwcount")
                     : add_folder(folders, variable_or("HOME", ""), "/.local/share/hwcount");
    return result
               ? result
               : add_folders(folders, variable_or("XDG_DATA_DIRS", "/usr/local/share:/usr/share"),
                             "/hwcount");
}
