/* Sets of requests. */
#include "cpc/cpc.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MODES = CPC_COUNT_USER | CPC_COUNT_SYSTEM | CPC_COUNT_HV };

#define FUNCTION "cpc_set_add_request"

static void free_request(struct request *request)
{
    for (size_t i = 0; i < request->attribute_count; i++)
        free(request->attributes[i].ca_name);
    free(request->attributes);
    free(request->event);
    free(request->spelling);
}

static void destroy_set(struct possession *possession)
{
    cpc_set_t *set = (cpc_set_t *)possession;
    while (cpc_release(set))
        continue;
    for (size_t i = 0; i < set->length; i++)
        free_request(&set->requests[i]);
    free(set->requests);
    free(set);
}

cpc_set_t *cpc_set_create(cpc_t *cpc)
{
    static uint64_t latest_serial;
    cpc_set_t *set = calloc(1, sizeof *set);
    if (set) {
        set->serial = __atomic_add_fetch(&latest_serial, 1, __ATOMIC_RELAXED);
        cpc_possess(cpc, &set->possession, destroy_set);
    }
    return set;
}

int cpc_set_destroy(cpc_t *cpc, cpc_set_t *set)
{
    if (!set)
        return cpc_fail_quietly(EINVAL);
    cpc_discard(cpc, &set->possession);
    return 0;
}

/* With its first `attribute_count` attributes. Braces let any event take the modes. */
static char *spell(const struct request *request, size_t attribute_count)
{
    char *text = NULL;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    if (!stream)
        return NULL;
    const cpc_attr_t *attributes = request->attributes;
    fputc('{', stream);
    for (size_t i = 0; i < attribute_count; i++)
        if (strcmp(attributes[i].ca_name, "picnum") == 0)
            fprintf(stream, "pic%" PRIu64 "=", attributes[i].ca_val);
    char *after_number;
    uint64_t code = strtoull(request->event, &after_number, 0);
    if (code && !*after_number)
        fprintf(stream, "cpu/event=%" PRIu64 "/", code);
    else
        fputs(request->event, stream);
    for (size_t i = 0; i < attribute_count; i++)
        if (strcmp(attributes[i].ca_name, "picnum") != 0)
            fprintf(stream, "~%s=%" PRIu64, attributes[i].ca_name, attributes[i].ca_val);
    fprintf(stream, "}:%s%s%s", request->flags & CPC_COUNT_USER ? "u" : "",
            request->flags & CPC_COUNT_SYSTEM ? "k" : "", request->flags & CPC_COUNT_HV ? "h" : "");
    fclose(stream);
    return text;
}

/* Gives the error if it is the request's own fault. What the user may count is for binding to say.
 */
static hwcount_error *find_fault(const char *spelling, size_t *event_count)
{
    hwcount_options options = {sizeof options, .flags = HWCOUNT_STOPPED | HWCOUNT_SYSCALL_READS};
    hwcount_error *error;
    hwcount_set *set = hwcount_open(spelling, &options, &error);
    *event_count = set ? hwcount_event_count(set) : 1;
    hwcount_close(set);
    if (cpc_is_invalid_event(error))
        return error;
    hwcount_error_free(error);
    return NULL;
}

struct search {
    const char *name;
    bool found;
};

static void match_attribute(void *context, const char *name)
{
    struct search *search = context;
    search->found |= strcmp(search->name, name) == 0;
}

static int subcode_of(cpc_t *cpc, const cpc_attr_t *attribute)
{
    if (strcmp(attribute->ca_name, "picnum") == 0)
        return CPC_PIC_NOT_CAPABLE;
    struct search search = {attribute->ca_name};
    cpc_walk_attrs(cpc, &search, match_attribute);
    return search.found ? CPC_ATTRIBUTE_OUT_OF_RANGE : CPC_INVALID_ATTRIBUTE;
}

/* Attributes are added one by one, so that a fault is put down to the right one. */
static int check_and_spell(cpc_t *cpc, struct request *request)
{
    for (size_t count = 0; count <= request->attribute_count; count++) {
        const cpc_attr_t *added = count ? &request->attributes[count - 1] : NULL;
        if (added && strcmp(added->ca_name, "picnum") == 0 && added->ca_val >= cpc_npic(cpc))
            return cpc_fail(cpc, FUNCTION, CPC_INVALID_PICNUM, EINVAL,
                            "there is no counter %" PRIu64 "\n", added->ca_val);
        free(request->spelling);
        request->spelling = spell(request, count);
        if (!request->spelling)
            return cpc_fail_quietly(ENOMEM);

        size_t event_count;
        hwcount_error *fault = find_fault(request->spelling, &event_count);
        if (fault && !added)
            return cpc_fail_with(cpc, FUNCTION, fault);
        if (fault)
            cpc_fail(cpc, FUNCTION, subcode_of(cpc, added), EINVAL, "%s\n",
                     hwcount_error_message(fault));
        else if (event_count != 1)
            cpc_fail(cpc, FUNCTION, CPC_INVALID_EVENT, EINVAL, "a request is for one event\n");
        hwcount_error_free(fault);
        if (fault || event_count != 1)
            return cpc_fail_quietly(EINVAL);
    }
    return 0;
}

static bool copy_texts(struct request *request, const char *event, size_t count,
                       const cpc_attr_t *attributes)
{
    request->event = strdup(event);
    request->attributes = calloc(count + 1, sizeof *attributes);
    bool copied = request->event && request->attributes;
    for (size_t i = 0; copied && i < count; i++) {
        const char *name = attributes[i].ca_name;
        request->attributes[request->attribute_count++] =
            (cpc_attr_t){strdup(name ? name : ""), attributes[i].ca_val};
        copied = request->attributes[i].ca_name;
    }
    return copied;
}

int cpc_set_add_request(cpc_t *cpc, cpc_set_t *set, const char *event, uint64_t preset,
                        uint_t flags, uint_t attribute_count, const cpc_attr_t *attributes)
{
    if (!set || cpc_is_bound(set) || !event || (attribute_count && !attributes))
        return cpc_fail_quietly(EINVAL);
    if (flags & ~(uint_t)(MODES | CPC_OVF_NOTIFY_EMT) || !(flags & MODES))
        return cpc_fail(cpc, __func__, CPC_REQ_INVALID_FLAGS, EINVAL,
                        "the flags 0x%x are unknown or name no mode, such as CPC_COUNT_USER\n",
                        flags);
    struct request *requests = reallocarray(set->requests, set->length + 1, sizeof *requests);
    if (!requests)
        return cpc_fail_quietly(ENOMEM);
    set->requests = requests;

    struct request request = {.preset = preset, .flags = flags};
    if (!copy_texts(&request, event, attribute_count, attributes) ||
        check_and_spell(cpc, &request) < 0) {
        int errnum = errno;
        free_request(&request);
        return cpc_fail_quietly(errnum);
    }
    requests[set->length] = request;
    set->notifies |= flags & CPC_OVF_NOTIFY_EMT;
    return (int)set->length++;
}

void cpc_walk_requests(cpc_t *cpc, cpc_set_t *set, void *context,
                       void (*action)(void *, int, const char *, uint64_t, uint_t, int,
                                      const cpc_attr_t *))
{
    (void)cpc;
    for (size_t i = 0; i < set->length; i++) {
        const struct request *request = &set->requests[i];
        action(context, (int)i, request->event, request->preset, request->flags,
               (int)request->attribute_count, request->attributes);
    }
}
