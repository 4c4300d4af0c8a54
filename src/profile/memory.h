/* Memory for reading and analysing recordings. Half a report is of no use, so nothing here fails:
 * the program is told instead. */
#pragma once

#include "base/array.h"
#include "base/compiler.h"

/* The program that links this code defines it. */
__attribute__((noreturn)) void hwc_out_of_memory(void);

__attribute__((returns_nonnull)) void *hwc_required(void *allocated);
__attribute__((returns_nonnull)) void *hwc_zeroed(size_t count, size_t size);

/* Appends a zeroed element and gives its address. */
#define HWC_PUSH(items, length) ((__typeof__(items))hwc_required(HWC_APPEND(items, length)))

/* qsort, which takes no NULL even for no items. */
#define HWC_SORT(items, length, compare)                                                           \
    ((length) ? qsort(items, length, sizeof *(items), compare) : (void)0)

#define HWC_COMPARE(a, b) (((a) > (b)) - ((a) < (b)))
