/* The layout of perf.data files, in the byte order of the machine that wrote them.
 *
 * A header, then attributes and data wherever the header says. Straight after the data comes one
 * section for each feature bit, in order, which says where that feature's contents are.
 */
#pragma once

#include <linux/perf_event.h>
#include <stddef.h>
#include <stdint.h>

#define HWC_PERF_MAGIC UINT64_C(0x32454c4946524550) /* "PERFILE2" */
#define HWC_DEFAULT_RECORDING "perf.data"
#define HWC_JIT_MAP_NAME "perf-%u.map" /* in /tmp, with the id that the process sees as its own */

struct hwc_file_section {
    uint64_t offset, size;
};

/* In a pipe, the header ends after `size`, and all else comes as records. */
struct hwc_file_header {
    uint64_t magic, size;
    uint64_t attr_size; /* of an entry in `attrs`: a perf_event_attr, then the section of its ids */
    struct hwc_file_section attrs, data, event_types;
    uint64_t features[4];
};

/* A string is a 32-bit size and that many bytes, padded with zeros. */
enum hwc_feature {
    HWC_FEATURE_BUILD_ID = 2,    /* struct hwc_build_id_record, repeated */
    HWC_FEATURE_HOSTNAME = 3,    /* a string */
    HWC_FEATURE_OS_RELEASE = 4,  /* a string */
    HWC_FEATURE_VERSION = 5,     /* a string */
    HWC_FEATURE_ARCH = 6,        /* a string, as uname -m */
    HWC_FEATURE_CPU_COUNTS = 7,  /* u32 available, u32 online */
    HWC_FEATURE_COMMAND = 11,    /* u32 count, strings */
    HWC_FEATURE_EVENTS = 12,     /* u32 count, u32 attr size; each: attr, u32 ids, name, u64 ids */
    HWC_FEATURE_COMPRESSED = 27, /* u32 version, type, level, ratio, ring size */
};

/* Records that come from the recorder, not the kernel. None ends with a sample id. */
enum hwc_user_record {
    HWC_RECORD_FIRST_USER = 64,
    HWC_RECORD_ATTR = 64,
    HWC_RECORD_TRACING_DATA = 66,
    HWC_RECORD_BUILD_ID = 67,
    HWC_RECORD_FINISHED_ROUND = 68, /* nothing later is older than the round before this one */
    HWC_RECORD_ID_INDEX = 69,
    HWC_RECORD_AUXTRACE = 71,
    HWC_RECORD_EVENT_UPDATE = 78,
    HWC_RECORD_FEATURE = 80,
    HWC_RECORD_COMPRESSED = 81,
    HWC_RECORD_FINISHED_INIT = 82,
    HWC_RECORD_COMPRESSED2 = 83,
};

enum { HWC_BUILD_ID_MAX = 20 };

/* Ends a call chain that lacks its outer frames. To other readers it is an empty context. */
#define HWC_CHAIN_GOES_ON ((uint64_t)PERF_CONTEXT_USER)

/* Where a precise sample would unwind to false callers, an event is sampled twice: with stacks, and
 * by a twin that is precise and has none. The twin follows it, with this added to its name. */
#define HWC_TWIN_SUFFIX ":P"

enum { HWC_FORMAT_LOST = 1 << 4 }; /* in read_format since Linux 6.0 */

enum {
    HWC_MISC_MMAP_BUILD_ID = 1 << 14, /* an MMAP2 has `build_id` in the place of `inode` */
    HWC_MISC_BUILD_ID_SIZE = 1 << 15, /* a build id record has `size`; without it, 20 */
};

struct hwc_build_id_record {
    struct perf_event_header header;
    int32_t pid;
    uint8_t bytes[HWC_BUILD_ID_MAX], size, reserved[3];
    char path[];
};

enum { HWC_EVENT_UPDATE_NAME = 2 };

struct hwc_event_update_record {
    struct perf_event_header header;
    uint64_t kind, id;
    char name[];
};

/* The kernel's records. With sample_id_all, each is followed by a sample id. */

struct hwc_mmap_record {
    struct perf_event_header header;
    uint32_t pid, tid;
    uint64_t start, length, offset;
    char path[];
};

struct hwc_inode {
    uint32_t major, minor;
    uint64_t number, generation;
};

struct hwc_mmap2_record {
    struct perf_event_header header;
    uint32_t pid, tid;
    uint64_t start, length, offset;
    union {
        struct hwc_inode inode;
        struct {
            uint8_t size, reserved[3], bytes[HWC_BUILD_ID_MAX];
        } build_id;
    };
    uint32_t protection, flags;
    char path[];
};

struct hwc_comm_record {
    struct perf_event_header header;
    uint32_t pid, tid;
    char name[];
};

/* FORK and EXIT. */
struct hwc_task_record {
    struct perf_event_header header;
    uint32_t pid, parent_pid, tid, parent_tid;
    uint64_t time;
};

struct hwc_lost_record {
    struct perf_event_header header;
    uint64_t id, lost;
};

/* The string that begins `offset` bytes into a record. NULL unless it ends within the record. */
const char *hwc_record_string(const struct perf_event_header *record, size_t offset);
