/* Which events a recording samples, and how precisely. */
#pragma once

#include "record/request.h"
#include "record/sampler.h"

/* False if cycles can't be sampled, and so it is cpu-clock. */
bool choose_default_event(struct hwc_event_list *events);

/* One for each event of the request, followed by its twin if it has one. None is open yet. Fails
 * for an event that can't be sampled. */
struct sampler *choose_samplers(struct request *request, size_t *count);
