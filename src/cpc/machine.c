/* What the machine has, found by trying. */
#include "base/text.h"
#include "cpc/cpc.h"

#include <stdio.h>
#include <string.h>

#define FOUR(event) event "," event "," event "," event

static hwcount_set *try_events(const char *events, uint32_t flags)
{
    hwcount_options options = {sizeof options,
                               .flags = HWCOUNT_STOPPED | HWCOUNT_SYSCALL_READS | flags};
    return hwcount_open(events, &options, NULL);
}

/* As many as fit at once. The first two reach counters that can't count instructions. */
uint_t cpc_count_counters(void)
{
    hwcount_set *set =
        try_events("cycles,L1-dcache-load-misses," FOUR(FOUR("instructions,instructions")),
                   HWCOUNT_ALLOW_MISSING);
    uint_t count = 0;
    for (size_t i = 0; i < hwcount_event_count(set); i++)
        count += hwcount_event(set, i)->turn == 1 && !hwcount_event(set, i)->error;
    hwcount_close(set);
    return count;
}

uint_t cpc_npic(cpc_t *cpc)
{
    return cpc->counter_count;
}

/* Every request has its own counter and ring, so it is known which one overflowed. */
uint_t cpc_caps(cpc_t *cpc)
{
    (void)cpc;
    return CPC_CAP_OVERFLOW_INTERRUPT | CPC_CAP_OVERFLOW_PRECISE;
}

const char *cpc_cciname(cpc_t *cpc)
{
    return cpc->name;
}

const char *cpc_cpuref(cpc_t *cpc)
{
    (void)cpc;
    return "Run `hwcount list` for the events of this CPU, and see the manual of its maker.";
}

struct walk {
    bool generic;
    void *context;
    void (*for_all)(void *context, const char *event);
    void (*for_pic)(void *context, uint_t pic, const char *event);
    uint_t pic;
};

#define GENERIC_PREFIX "PAPI_"

/* PAPI_TOT_INS is PAPI_tot_ins there, and programs look for it with strcmp. */
static const char *spell_as_solaris(char *room, size_t size, const char *generic)
{
    snprintf(room, size, "%s", generic);
    for (char *at = room + strlen(GENERIC_PREFIX); *at; at++)
        *at = (char)hwc_lower(*at);
    return room;
}

static void offer(const char *name, const char *description, void *context)
{
    (void)description;
    const struct walk *walk = context;
    if ((strncmp(name, GENERIC_PREFIX, strlen(GENERIC_PREFIX)) == 0) != walk->generic)
        return;
    char generic[256];
    if (walk->generic)
        name = spell_as_solaris(generic, sizeof generic, name);
    char on_pic[512];
    snprintf(on_pic, sizeof on_pic, "pic%u=%s", walk->pic, name);
    hwcount_set *set = try_events(walk->for_pic ? on_pic : name, 0);
    bool opened = set, takes_counter = hwcount_turn_count(set);
    hwcount_close(set);
    if (opened && walk->for_all)
        walk->for_all(walk->context, name);
    else if (takes_counter && walk->for_pic)
        walk->for_pic(walk->context, walk->pic, name);
}

static void walk_events(cpc_t *cpc, const char *function, struct walk walk)
{
    if (walk.for_pic && walk.pic >= cpc_npic(cpc))
        cpc_fail(cpc, function, CPC_INVALID_PICNUM, EINVAL, "there is no counter %u\n", walk.pic);
    else if (hwcount_each_event_name(offer, &walk) < 0)
        cpc_fail(cpc, function, CPC_RESOURCE_UNAVAIL, ENOMEM, "cannot list the events\n");
}

void cpc_walk_events_all(cpc_t *cpc, void *context, void (*action)(void *, const char *))
{
    walk_events(cpc, __func__, (struct walk){false, context, action});
}

void cpc_walk_generic_events_all(cpc_t *cpc, void *context, void (*action)(void *, const char *))
{
    walk_events(cpc, __func__, (struct walk){true, context, action});
}

void cpc_walk_events_pic(cpc_t *cpc, uint_t pic, void *context,
                         void (*action)(void *, uint_t, const char *))
{
    walk_events(cpc, __func__, (struct walk){false, context, NULL, action, pic});
}

void cpc_walk_generic_events_pic(cpc_t *cpc, uint_t pic, void *context,
                                 void (*action)(void *, uint_t, const char *))
{
    walk_events(cpc, __func__, (struct walk){true, context, NULL, action, pic});
}

void cpc_walk_attrs(cpc_t *cpc, void *context, void (*action)(void *, const char *))
{
    (void)cpc;
    static const char *const names[] = {"umask", "emask", "cmask", "edge", "inv", "pc", "hpriv"};
    action(context, "picnum");
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        char event[64];
        snprintf(event, sizeof event, "r1~%s=0", names[i]);
        hwcount_set *set = try_events(event, 0);
        if (set)
            action(context, names[i]);
        hwcount_close(set);
    }
}
