#include "common/advice.h"

#include "common/fail.h"

#include <stdlib.h>
#include <string.h>

struct advice advice_of(const hwcount_error *error)
{
    static const char separator[] = ". Fix: ";
    struct advice advice = {formatted("%s", hwcount_error_message(error))};
    char *middle = strstr(advice.evidence, separator);
    if (middle) {
        *middle = '\0';
        advice.fix = middle + strlen(separator);
    }
    return advice;
}

void json_append_finding(json_object *findings, const char *cause, const hwcount_error *error)
{
    struct advice advice = advice_of(error);
    json_object *finding = json_append_object(findings);
    json_set(finding, "cause", json_text(cause));
    json_set(finding, "evidence", json_text(advice.evidence));
    json_set(finding, "fix", json_text(advice.fix));
    free(advice.evidence);
}
