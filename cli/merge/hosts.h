/* What the ranks of each host counted. With -a, -C or -G, several may have counted the same work.
 */
#pragma once

#include "common/saved.h"

/* Zero has no host. */
struct hosts {
    void *index;
    bool are_shared; /* some host had several ranks */
};

/* False if the report covers a task on a CPU that an earlier one of its host covers too. */
bool hosts_add(struct hosts *hosts, const char *name, const struct saved_file *file,
               json_object *report);

void hosts_free(struct hosts *hosts);
