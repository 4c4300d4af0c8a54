/* Batches of records, on their way from one thread to another and back for reuse. Fresh memory
 * would cost the first a page fault for each sample. */
#pragma once

#include "record/bytes.h"

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

struct entry {
    uint64_t time;
    size_t offset;
};

struct round {
    struct round *next;
    struct bytes records;
    struct bytes entries; /* of struct entry */
    bool has_mapping;     /* whose file must be reached soon */
};

struct rounds {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    struct round *first, **last, *spare;
    size_t queued;
    bool is_closed;
};

void rounds_init(struct rounds *rounds);
/* Before the threads start: one more round, whose first `size` bytes are in memory already. */
void rounds_add_spare(struct rounds *rounds, size_t size);
void rounds_free(struct rounds *rounds);

/* Queues `full`, unless it is NULL, and gives an empty round. Waits if the queue is very long. */
struct round *rounds_send(struct rounds *rounds, struct round *full);
/* Queues the last. */
void rounds_close(struct rounds *rounds, struct round *last);

/* Takes back `used`, unless it is NULL, and waits for the next. NULL after the last. */
struct round *rounds_receive(struct rounds *rounds, struct round *used);
