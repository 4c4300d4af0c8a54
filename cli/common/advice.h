/* The two halves of a library error's message. */
#pragma once

#include "common/json.h"

#include <hwcount.h>

struct advice {
    char *evidence;  /* the holder frees it */
    const char *fix; /* NULL if none is known */
};

struct advice advice_of(const hwcount_error *error);

/* Appends the `cause`, `evidence` and `fix` of a finding. */
void json_append_finding(json_object *findings, const char *cause, const hwcount_error *error);
