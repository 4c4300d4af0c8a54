/* Which events a recording samples, and how precisely. */
#pragma once

#include "record/request.h"
#include "record/sampler.h"

/* Gives the request its default event if it has none. Fails for an event that can't be sampled. */
void settle_events(struct request *request);

/* On a busy CPU, by a guess where the periods are fixed. */
uint64_t samples_per_second(const struct request *request);

/* One for each event of the request, followed by its twin if it has one. None is open yet. */
struct sampler *choose_samplers(const struct request *request, size_t *count);
