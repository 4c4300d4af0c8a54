#include "record/rounds.h"

/* Past this the rings are left to fill, and the kernel counts what it drops. */
enum { MOST_QUEUED = 256 << 20 };

void rounds_init(struct rounds *rounds)
{
    *rounds = (struct rounds){PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER,
                              .last = &rounds->first};
}

void rounds_add_spare(struct rounds *rounds, size_t size)
{
    struct round *round = allocate(1, sizeof *round);
    explicit_bzero(bytes_extend(&round->records, size), size);
    round->records.length = 0;
    round->next = rounds->spare;
    rounds->spare = round;
}

void rounds_free(struct rounds *rounds)
{
    for (struct round *round; (round = rounds->spare);) {
        rounds->spare = round->next;
        free(round->records.data);
        free(round->entries.data);
        free(round);
    }
}

static void enqueue(struct rounds *rounds, struct round *round)
{
    rounds->queued += round->records.capacity;
    *rounds->last = round;
    rounds->last = &round->next;
}

struct round *rounds_send(struct rounds *rounds, struct round *full)
{
    pthread_mutex_lock(&rounds->lock);
    while (rounds->queued > MOST_QUEUED)
        pthread_cond_wait(&rounds->changed, &rounds->lock);
    if (full)
        enqueue(rounds, full);
    struct round *empty = rounds->spare;
    if (empty)
        rounds->spare = empty->next;
    pthread_mutex_unlock(&rounds->lock);
    pthread_cond_broadcast(&rounds->changed);
    if (!empty)
        return allocate(1, sizeof *empty);
    empty->next = NULL;
    return empty;
}

void rounds_close(struct rounds *rounds, struct round *last)
{
    pthread_mutex_lock(&rounds->lock);
    enqueue(rounds, last);
    rounds->is_closed = true;
    pthread_mutex_unlock(&rounds->lock);
    pthread_cond_broadcast(&rounds->changed);
}

struct round *rounds_receive(struct rounds *rounds, struct round *used)
{
    pthread_mutex_lock(&rounds->lock);
    if (used) {
        used->records.length = used->entries.length = used->has_mapping = 0;
        used->next = rounds->spare;
        rounds->spare = used;
    }
    while (!rounds->first && !rounds->is_closed)
        pthread_cond_wait(&rounds->changed, &rounds->lock);
    struct round *round = rounds->first;
    if (round) {
        rounds->queued -= round->records.capacity;
        rounds->first = round->next;
        if (!round->next)
            rounds->last = &rounds->first;
    }
    pthread_mutex_unlock(&rounds->lock);
    pthread_cond_broadcast(&rounds->changed);
    return round;
}
