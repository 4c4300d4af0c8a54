/* From a thread's registers and a copy of its stack to a call chain. */
#pragma once

#include "profile/spaces.h"

/* As a sample has them, from PERF_SAMPLE_REGS_USER and PERF_SAMPLE_STACK_USER. */
struct hwc_user_state {
    uint64_t abi;
    uint64_t register_mask;    /* sample_regs_user */
    const uint64_t *registers; /* one for each bit of the mask */
    const void *stack;
    size_t stack_size; /* the part that was filled */
};

enum hwc_chain_end {
    HWC_CHAIN_COMPLETE, /* at the first frame of the thread */
    HWC_CHAIN_CUT,      /* the stack goes on beyond the copy, or the chain is full */
    HWC_CHAIN_BROKEN,   /* neither tables nor frame pointers lead further */
};

/* Innermost first: the sampled address, then return addresses, as in the kernel's chains. Where a
 * signal struck, the address is 1 too high, so that it can be read like the others. */
struct hwc_chain {
    uint64_t *addresses;
    size_t capacity, length;
    enum hwc_chain_end end;
};

struct hwc_unwinder;

/* For the modules of one struct hwc_spaces, and for `machine` as uname -m names it. On a machine
 * other than x86_64 and aarch64 it fails with HWC_CAUSE_UNSUPPORTED. */
hwcount_error *hwc_unwinder_new(const char *machine, struct hwc_unwinder **unwinder);
void hwc_unwinder_free(struct hwc_unwinder *unwinder);

/* Before the module is closed. `unwinder` may be NULL. */
void hwc_unwinder_forget(struct hwc_unwinder *unwinder, const struct hwc_module *module);

/* The registers to ask the kernel for. */
uint64_t hwc_unwinder_register_mask(const struct hwc_unwinder *unwinder);

/* Fills `chain`, whose `addresses` and `capacity` are the caller's. Any state is safe, and `space`
 * may be NULL. */
void hwc_unwind(struct hwc_unwinder *unwinder, const struct hwc_space *space,
                const struct hwc_user_state *state, struct hwc_chain *chain);
