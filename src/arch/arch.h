/* What differs between architectures. Those with direct reads define:
 *
 *   hwc_arch_counter(index, &value)  reads the counter that a page's index names; false, and no
 *                                    access, if that is 0 or not a plain count
 *   hwc_arch_cycles()                the clock that a page's time fields convert
 *   hwc_arch_settle()                waits for earlier instructions to finish
 *   hwc_arch_request_direct(attr)    asks for direct reads; false if they are not to be had
 */
#pragma once

#include "base/compiler.h"
#include "os/perf.h"

#include <stdbool.h>
#include <stdint.h>

#if defined(__x86_64__)
#include "arch/x86_64.h"
#elif defined(__aarch64__)
#include "arch/aarch64.h"
#else
#include "arch/generic.h"
#endif

#ifdef __x86_64__
enum { HWC_ARCH_HAS_TOP_DOWN = true, HWC_ARCH_HAS_LOAD_LATENCY = true };
#else
enum { HWC_ARCH_HAS_TOP_DOWN = false, HWC_ARCH_HAS_LOAD_LATENCY = false };
#endif

/* Intel packs its top-down events into one register. Linux numbers them as event 0 with a unit
 * mask from 0x80, and takes them only in a group that the slots event leads. */
static inline bool hwc_arch_is_packed(uint64_t config)
{
    return HWC_ARCH_HAS_TOP_DOWN && (config & ~UINT64_C(0x0f00)) == 0x8000;
}

static inline bool hwc_arch_leads_packed(uint64_t config)
{
    return HWC_ARCH_HAS_TOP_DOWN && config == 0x0400;
}

/* Intel times loads only for precise samples. The codes are those of Nehalem, of later big cores
 * and of small ones, and `config1` has the least latency. AMD has no use for that word. */
static inline bool hwc_arch_is_load_latency(uint64_t config, uint64_t config1)
{
    uint16_t code = (uint16_t)config;
    return HWC_ARCH_HAS_LOAD_LATENCY && config1 &&
           (code == 0x100b || code == 0x01cd || code == 0x05d0);
}

/* x86's precise samples have the address of the event, but the stack of the later interrupt. */
#ifdef __x86_64__
enum { HWC_ARCH_PRECISION_PREDATES_STACK = true };
#else
enum { HWC_ARCH_PRECISION_PREDATES_STACK = false };
#endif

/* arm64 stops before a watched access and steps over it. A signal in between makes it stop again.
 */
#ifdef __aarch64__
enum { HWC_ARCH_CAN_SIGNAL_BREAKPOINTS = false };
#else
enum { HWC_ARCH_CAN_SIGNAL_BREAKPOINTS = true };
#endif

enum { HWC_HYPERVISOR_NAME_SIZE = 13 };

/* The signature that a hypervisor shows in the CPU itself, or "". */
void hwc_arch_hypervisor(char name[HWC_HYPERVISOR_NAME_SIZE]);
