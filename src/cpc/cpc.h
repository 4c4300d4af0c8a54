/* The inside of libcpc, which counts through hwcount's public API. */
#pragma once

#include <errno.h>
#include <hwcount.h>
#include <libcpc.h>
#include <pthread.h>

/* A set or a buffer, which its handle destroys if nobody else has. */
struct possession {
    struct possession *next, **link;
    void (*destroy)(struct possession *possession);
};

struct cpc {
    cpc_errhndlr_t *handler;
    pthread_mutex_t lock;
    struct possession *possessions;
    char name[160];
    uint_t counter_count;
};

/* These take time, so cpc_open calls them, before there is anything to count it. */
uint_t cpc_count_counters(void);
void cpc_measure_tick_rate(void);

void cpc_possess(cpc_t *cpc, struct possession *possession, void (*destroy)(struct possession *));
void cpc_discard(cpc_t *cpc, struct possession *possession);

/* Each gives -1 and sets errno. The last two tell the error handler, and the last frees `error`. */
int cpc_fail_quietly(int errnum);
__attribute__((format(printf, 5, 6))) int
cpc_fail(const cpc_t *cpc, const char *function, int subcode, int errnum, const char *format, ...);
int cpc_fail_with(const cpc_t *cpc, const char *function, hwcount_error *error);

/* Whether the event itself is at fault, whoever counts it and with whatever else. Accepts NULL. */
bool cpc_is_invalid_event(const hwcount_error *error);

struct request {
    char *event;
    char *spelling; /* with attributes and modes, as hwcount has them */
    uint64_t preset;
    uint_t flags;
    cpc_attr_t *attributes;
    size_t attribute_count;
};

struct binding;

struct cpc_set {
    struct possession possession;
    uint64_t serial; /* since bindings and buffers may outlive it */
    struct request *requests;
    size_t length;
    bool notifies;           /* some request does */
    struct binding *foreign; /* to a thread of another process */
};

/* To the calling thread, or to a thread of another process. */
bool cpc_is_bound(const cpc_set_t *set);
/* Ends the calling thread's binding of the set, or its foreign one. False if it has neither. */
bool cpc_release(cpc_set_t *set);

struct cpc_buf {
    struct possession possession;
    uint64_t set_serial;
    hrtime_t time;
    uint64_t active_ns;
    size_t length;
    uint64_t values[];
};

struct pctx {
    pid_t process;
};
