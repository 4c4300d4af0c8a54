#include "common/units.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

/* Not by printf, which would take most of the time of a large report. */
static struct readable in_digits(uint64_t count, bool grouped)
{
    char text[32], *end = text + sizeof text, *start = end;
    *--start = '\0';
    for (unsigned digits = 0; count || !digits; count /= 10, digits++) {
        if (grouped && digits && digits % 3 == 0)
            *--start = ',';
        *--start = (char)('0' + count % 10);
    }
    struct readable result;
    memcpy(result.text, start, (size_t)(end - start));
    return result;
}

struct readable readable_digits(uint64_t count)
{
    return in_digits(count, false);
}

struct readable readable_count(uint64_t count)
{
    return in_digits(count, true);
}

/* Four digits, in the largest unit that leaves a whole part. The first unit has no fractions. */
static struct readable in_units(uint64_t amount, double step, const char *const *units)
{
    double value = (double)amount;
    const char *const *unit = units;
    for (; unit[1] && value >= step - 0.05; unit++)
        value /= step;
    int decimals = unit == units ? 0 : value < 9.9995 ? 3 : value < 99.995 ? 2 : 1;
    struct readable result;
    snprintf(result.text, sizeof result.text, "%.*f %s", decimals, value, *unit);
    return result;
}

struct readable readable_time(uint64_t ns)
{
    return in_units(ns, 1000, (const char *const[]){"ns", "us", "ms", "s", NULL});
}

struct readable readable_size(uint64_t bytes)
{
    return in_units(bytes, 1024, (const char *const[]){"B", "KiB", "MiB", "GiB", "TiB", NULL});
}

struct readable readable_share(double fraction)
{
    if (fraction > 0 && fraction < 0.0005)
        return (struct readable){"<0.1%"};
    if (fraction < 1 && fraction >= 0.9995)
        return (struct readable){">99.9%"};
    struct readable result;
    snprintf(result.text, sizeof result.text, "%.1f%%", 100 * fraction);
    return result;
}

struct readable readable_amount(uint64_t count, const char *unit, double scale)
{
    if (scale == 1 && strcmp(unit, "ns") == 0)
        return readable_time(count);
    if (scale == 1 && strcmp(unit, "bytes") == 0)
        return readable_size(count);
    if (scale == 1 && !*unit)
        return readable_count(count);
    struct readable result;
    snprintf(result.text, sizeof result.text, "%.6g%s%s", (double)count * scale, *unit ? " " : "",
             unit);
    return result;
}
