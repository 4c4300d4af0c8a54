/* Cleaning up when a thread ends. All inline, so that libcpc can have it too. */
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

/* Static, with only `clean_up` given. */
struct hwc_thread_end {
    void (*clean_up)(void *unused);
    uint64_t key; /* plus 1; 0 until it is first needed */
};

#define HWC_THREAD_END_OVER UINT64_MAX

/* Has the calling thread clean up when it ends, or once more if it is doing so. False if keys or
 * memory are short. */
static inline bool hwc_thread_end_watch(struct hwc_thread_end *end)
{
    uint64_t key = __atomic_load_n(&end->key, __ATOMIC_ACQUIRE);
    if (!key) {
        pthread_key_t made;
        if (pthread_key_create(&made, end->clean_up) != 0)
            return false;
        if (__atomic_compare_exchange_n(&end->key, &key, (uint64_t)made + 1, false,
                                        __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE))
            key = (uint64_t)made + 1;
        else
            pthread_key_delete(made);
    }
    return key == HWC_THREAD_END_OVER || pthread_setspecific((pthread_key_t)(key - 1), end) == 0;
}

/* For when `clean_up` may be about to be unloaded. No thread calls it from now on. */
static inline void hwc_thread_end_cancel(struct hwc_thread_end *end)
{
    uint64_t key = __atomic_exchange_n(&end->key, HWC_THREAD_END_OVER, __ATOMIC_ACQ_REL);
    if (key && key != HWC_THREAD_END_OVER)
        pthread_key_delete((pthread_key_t)(key - 1));
}
