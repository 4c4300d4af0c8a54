/* Numbers as people read them. Nothing depends on the locale. */
#pragma once

#include <stdint.h>

/* Returned by value, so that it can be used inside a call to printf. */
struct readable {
    char text[64];
};

struct readable readable_digits(uint64_t count); /* 8000000005 */
struct readable readable_count(uint64_t count);  /* 8,000,000,005 */
struct readable readable_time(uint64_t ns);      /* 12.34 ms */
struct readable readable_size(uint64_t bytes);   /* 1.5 MiB */
struct readable readable_share(double fraction); /* 49.9%; never 0% or 100% unless it is */

/* `count` x `scale`, in a `unit` such as "ns", "bytes", "Joules" or "". */
struct readable readable_amount(uint64_t count, const char *unit, double scale);
