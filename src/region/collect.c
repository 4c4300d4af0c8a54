#include "region/collect.h"

#include "base/array.h"

enum { MAX_PROBLEMS = 64, LONGEST_REASON = 1024 };

struct walk {
    struct hwc_collection *collection;
    struct hwc_paths *paths;
    struct hwc_arena *arena;
    bool per_thread;
    uint64_t budget; /* of bytes to fetch: in a sound arena, none is reached twice */
    bool damaged, out_of_memory;

    /* The track in hand. */
    hwc_offset track_offset;
    struct hwc_track *track;
    struct hwc_lane *lanes;
    uint32_t *path_by_ordinal;
    size_t node_count;
};

static bool is_sound(struct walk *walk, bool condition)
{
    walk->damaged |= !condition;
    return condition;
}

static bool has_memory(struct walk *walk, const void *allocated)
{
    walk->out_of_memory |= !allocated;
    return allocated;
}

/* Each word is read once and whole, so a writer can't change what was checked. */
__attribute__((no_sanitize("thread"))) static void copy_out(void *to, const char *from, size_t size)
{
    size_t done = 0;
    for (; (uintptr_t)from % sizeof(uint64_t) == 0 && size - done >= sizeof(uint64_t);
         done += sizeof(uint64_t)) {
        uint64_t word = *(const volatile uint64_t *)(const void *)(from + done);
        memcpy((char *)to + done, &word, sizeof word);
    }
    for (; done < size; done++)
        ((char *)to)[done] = ((const volatile char *)from)[done];
    __atomic_thread_fence(__ATOMIC_ACQUIRE);
}

static bool fetch(struct walk *walk, void *to, uint64_t offset, size_t size)
{
    if (!is_sound(walk, size <= walk->budget && hwc_arena_reach(walk->arena, offset + size)))
        return false;
    walk->budget -= size;
    copy_out(to, walk->arena->base + offset, size);
    return true;
}

/* NULL on failure. */
static char *fetch_text(struct walk *walk, hwc_offset offset, size_t longest, size_t *length)
{
    struct hwc_text_in_arena text;
    if (!fetch(walk, &text, offset, sizeof text) || !is_sound(walk, text.length <= longest))
        return NULL;
    char *bytes = calloc(text.length + 1, 1);
    if (has_memory(walk, bytes) && fetch(walk, bytes, offset + sizeof text, text.length)) {
        *length = text.length;
        return bytes;
    }
    free(bytes);
    return NULL;
}

static uint32_t *chain_of(const struct hwc_paths *paths, const struct hwc_key *key)
{
    return &paths->chains[hwc_key_hash(key) >> (64 - paths->chain_bits)];
}

static void chain_path(struct hwc_paths *paths, uint32_t index)
{
    uint32_t *chain = chain_of(paths, &paths->items[index].key);
    paths->items[index].same_hash = *chain;
    *chain = index;
}

static bool make_room_for_path(struct hwc_paths *paths)
{
    if (paths->chains && paths->length < (size_t)1 << paths->chain_bits)
        return true;
    size_t size = sizeof *paths->chains << (paths->chain_bits + 2);
    uint32_t *chains = malloc(size);
    if (!chains)
        return false;
    free(paths->chains);
    paths->chains = memset(chains, 0xff, size);
    paths->chain_bits += 2;
    for (uint32_t i = 0; i < paths->length; i++)
        chain_path(paths, i);
    return true;
}

/* Finds a path like `wanted`, or adds it with a copy of any `name`. */
static uint32_t intern(struct walk *walk, struct hwc_path wanted, const char *name)
{
    struct hwc_paths *paths = walk->paths;
    if (!has_memory(walk, make_room_for_path(paths) ? paths : NULL))
        return HWC_NO_PATH;
    for (uint32_t i = *chain_of(paths, &wanted.key); i != HWC_NO_PATH;
         i = paths->items[i].same_hash)
        if (hwc_key_equal(&paths->items[i].key, &wanted.key) &&
            paths->items[i].track == wanted.track)
            return i;

    wanted.name = name ? strdup(name) : NULL;
    struct hwc_path *added = wanted.name || !name ? HWC_APPEND(paths->items, paths->length) : NULL;
    if (!has_memory(walk, added)) {
        free(wanted.name);
        return HWC_NO_PATH;
    }
    *added = wanted;
    chain_path(paths, (uint32_t)paths->length - 1);
    return (uint32_t)paths->length - 1;
}

void hwc_paths_free(struct hwc_paths *paths)
{
    for (size_t i = 0; i < paths->length; i++)
        free(paths->items[i].name);
    free(paths->items);
    free(paths->chains);
}

/* Gives every path that is known so far its sums. */
static bool cover_paths(struct walk *walk)
{
    struct hwc_collection *collection = walk->collection;
    while (collection->path_count < walk->paths->length)
        if (!has_memory(walk, HWC_APPEND(collection->paths, collection->path_count)))
            return false;
    return true;
}

/* Leaves `loose` alone if the column is damaged. */
static void fetch_column(struct walk *walk, struct hwc_loose_sums *loose, size_t index,
                         hwc_offset node, uint64_t calls)
{
    struct hwc_column column;
    struct hwc_window window = {0};
    if (!fetch(walk, &column, node + sizeof(struct hwc_node) + index * sizeof column,
               sizeof column))
        return;
    if (column.window && !(fetch(walk, &window, column.window, sizeof window) &&
                           is_sound(walk, window.first < HWC_BUCKETS &&
                                              window.length <= HWC_BUCKETS - window.first) &&
                           fetch(walk, loose->room, column.window + sizeof window,
                                 window.length * sizeof *loose->room)))
        return;

    const struct hwc_lane *lane = &walk->lanes[index];
    uint64_t blind =
        lane->flags & HWC_LANE_MISSING || column.blind_calls > calls ? calls : column.blind_calls;
    bool has_values = window.length && column.min != UINT64_MAX;
    loose->sums = (struct hwc_sums){
        .flags = lane->flags,
        .calls = calls - blind,
        .blind_calls = blind,
        .uncorrected = column.total + column.amends + (calls - blind) * lane->taken_off,
        .total = column.total,
        .enabled = column.enabled,
        .running = column.running,
        .min = has_values ? column.min : 0,
        .max = has_values ? column.min + column.span : 0,
        .first_bucket = window.first,
        .bucket_count = has_values ? window.length : 0,
        .buckets = loose->room,
    };
}

/* A later turn repeats the first one's calls, for the sake of its hardware events alone. */
static bool is_repeat(const struct walk *walk)
{
    return walk->track->turn > 1;
}

static bool takes_column(const struct walk *walk, size_t column)
{
    uint64_t flags = walk->lanes[column].flags;
    if (is_repeat(walk))
        return flags & HWC_LANE_COUNTS && flags & HWC_LANE_HARDWARE;
    return flags & (HWC_LANE_COUNTS | HWC_LANE_MISSING);
}

/* Gives the path that the node's children hang from: the thread's part if there is one. */
static uint32_t path_of(struct walk *walk, const struct hwc_node *node)
{
    uint32_t parent = walk->path_by_ordinal[node->parent_ordinal];
    struct hwc_path path = {.whole = HWC_NO_PATH};
    uint32_t whole_parent = parent;
    if (parent != HWC_NO_PATH) {
        path.depth = walk->paths->items[parent].depth + 1;
        whole_parent = walk->per_thread ? walk->paths->items[parent].whole : parent;
    }
    if (!is_sound(walk, path.depth < HWC_MAX_REGION_DEPTH))
        return HWC_NO_PATH;
    size_t length;
    HWC_AUTO_FREE char *name = fetch_text(walk, node->name, HWC_MAX_REGION_NAME, &length);
    if (!name)
        return HWC_NO_PATH;
    path.key = hwc_key_of(name, length, whole_parent);
    path.whole = intern(walk, path, name);
    if (!walk->per_thread || path.whole == HWC_NO_PATH)
        return path.whole;

    path.track = walk->track_offset;
    path.key = hwc_key_of(name, length, parent);
    /* Or all the threads of a region would be on one chain. */
    path.key.first += path.track;
    uint32_t index = intern(walk, path, NULL);
    if (index != HWC_NO_PATH) {
        struct hwc_path *part = &walk->paths->items[index];
        part->thread = walk->track->thread;
        memcpy(part->thread_name, walk->track->thread_name, sizeof part->thread_name - 1);
    }
    return index;
}

/* Adds to a path and, if that is a thread's part, to its region. */
static void add_calls(struct walk *walk, uint32_t path, uint64_t ended, uint64_t unfinished)
{
    for (; path != HWC_NO_PATH; path = walk->paths->items[path].whole) {
        walk->collection->paths[path].calls += ended;
        walk->collection->paths[path].unfinished += unfinished;
    }
}

static void add_columns(struct walk *walk, uint32_t path, hwc_offset node, uint64_t calls)
{
    struct hwc_collection *collection = walk->collection;
    struct hwc_path_sums *whole =
        &collection->paths[walk->per_thread ? walk->paths->items[path].whole : path];
    if (!whole->columns)
        whole->columns = calloc(collection->columns, sizeof *whole->columns);
    if (!has_memory(walk, whole->columns))
        return;
    if (walk->per_thread)
        collection->paths[path].packed_at = collection->parts.length + 1;
    for (size_t column = 0; column < collection->columns; column++) {
        struct hwc_loose_sums loose;
        loose.sums = (struct hwc_sums){0};
        if (takes_column(walk, column))
            fetch_column(walk, &loose, column, node, calls);
        walk->out_of_memory |=
            !hwc_sums_add(&whole->columns[column], &loose.sums) ||
            (walk->per_thread && !hwc_sums_pack(&collection->parts, &loose.sums));
    }
}

static bool add_node(struct walk *walk, hwc_offset offset, const struct hwc_node *node)
{
    if (!is_sound(walk, node->ordinal == walk->node_count && node->parent_ordinal < node->ordinal))
        return false;
    uint32_t path = path_of(walk, node);
    if (path == HWC_NO_PATH)
        return false;
    uint32_t *noted = HWC_APPEND(walk->path_by_ordinal, walk->node_count);
    if (!has_memory(walk, noted) || !cover_paths(walk))
        return false;
    *noted = path;

    add_columns(walk, path, offset, node->calls);
    if (!is_repeat(walk))
        add_calls(walk, path, node->calls, node->abandoned);
    if (offset == walk->track->current && !is_repeat(walk))
        for (; path != HWC_NO_PATH; path = hwc_key_parent(&walk->paths->items[path].key))
            add_calls(walk, path, 0, 1);
    return !walk->out_of_memory;
}

bool hwc_collection_add_problem(struct hwc_collection *collection, enum hwc_problem kind,
                                const char *name, uint64_t count)
{
    /* Past a point, more examples of a kind tell nothing new. */
    for (size_t i = 0; count && i < collection->problem_count; i++) {
        struct hwc_found_problem *known = &collection->problems[i];
        if (known->kind == kind &&
            (collection->problem_count >= MAX_PROBLEMS || strcmp(known->name, name) == 0)) {
            known->count += count;
            return true;
        }
    }
    if (!count)
        return true;
    char *copy = strdup(name);
    struct hwc_found_problem *added =
        copy ? HWC_APPEND(collection->problems, collection->problem_count) : NULL;
    if (added)
        *added = (struct hwc_found_problem){kind, copy, count};
    else
        free(copy);
    return added;
}

static void add_problem(struct walk *walk, enum hwc_problem kind, hwc_offset name_at,
                        uint64_t count)
{
    size_t length;
    char *name = count && name_at ? fetch_text(walk, name_at, HWC_MAX_REGION_NAME, &length) : NULL;
    walk->out_of_memory |=
        !hwc_collection_add_problem(walk->collection, kind, name ? name : "", count);
    free(name);
}

static void add_lanes(struct walk *walk)
{
    for (size_t i = 0; i < walk->collection->columns; i++) {
        struct hwc_lane *all = &walk->collection->lanes[i];
        const struct hwc_lane *lane = &walk->lanes[i];
        if (!takes_column(walk, i) || !(lane->flags & HWC_LANE_COUNTS))
            continue;
        if (!all->flags || lane->pair_cost < all->pair_cost) {
            all->own_cost = lane->own_cost;
            all->pair_cost = lane->pair_cost;
        }
        /* It counts as corrected only if every thread could. */
        all->flags =
            all->flags ? all->flags & (lane->flags | ~(uint64_t)HWC_LANE_CORRECTED) : lane->flags;
        all->held_count += lane->held_count;
        all->held_ns += lane->held_ns;
    }
}

static void add_track(struct walk *walk, hwc_offset offset)
{
    struct hwc_track *track = walk->track;
    size_t columns = walk->collection->columns;
    struct hwc_node node;
    walk->track_offset = offset;
    if (!fetch(walk, track, offset, sizeof *track) || !is_sound(walk, track->columns == columns) ||
        !fetch(walk, walk->lanes, offset + sizeof *track, columns * sizeof *walk->lanes) ||
        !fetch(walk, &node, track->root, sizeof node))
        return;
    add_lanes(walk);
    for (enum hwc_problem kind = 0; kind < HWC_TRACK_PROBLEMS && !is_repeat(walk); kind++)
        add_problem(walk, kind, track->problems[kind].first_name, track->problems[kind].count);

    walk->node_count = 0;
    uint32_t *root = HWC_APPEND(walk->path_by_ordinal, walk->node_count);
    if (!has_memory(walk, root))
        return;
    *root = HWC_NO_PATH;
    for (hwc_offset at = node.newer; at; at = node.newer)
        if (!fetch(walk, &node, at, sizeof node) || !add_node(walk, at, &node))
            return;
}

/* Oldest first, so that regions come in the order that the program met them. */
static void add_tracks(struct walk *walk, hwc_offset newest)
{
    hwc_offset *offsets = NULL;
    size_t count = 0;
    /* A loop ends when it meets the track that was noted at the last power of two. */
    for (hwc_offset at = newest, noted = 0; at && is_sound(walk, at != noted);) {
        hwc_offset *listed = HWC_APPEND(offsets, count);
        if (!has_memory(walk, listed))
            break;
        *listed = at;
        noted = (count & (count - 1)) == 0 ? at : noted;
        if (!fetch(walk, &at, at + offsetof(struct hwc_track, older), sizeof at))
            break;
    }
    /* Nothing can be said for a list that may name a track twice. */
    for (size_t i = walk->damaged ? 0 : count; i-- > 0 && !walk->out_of_memory;)
        add_track(walk, offsets[i]);
    free(offsets);
}

static void add_header(struct walk *walk, const struct hwc_arena_header *header)
{
    for (size_t column = 1, length; column < walk->collection->columns; column++)
        if (header->reasons[column - 1])
            walk->collection->reasons[column] =
                fetch_text(walk, header->reasons[column - 1], LONGEST_REASON, &length);
    add_problem(walk, HWC_THREAD_UNMEASURED, 0, header->threads_unmeasured);
    add_problem(walk, HWC_MEASURED_ELSEWHERE, 0, header->measured_elsewhere);
    add_problem(walk, HWC_OTHER_VERSION, 0, header->other_versions);
    add_tracks(walk, header->newest_track);
}

bool hwc_collect(struct hwc_collection *collection, struct hwc_paths *paths,
                 struct hwc_arena *arena, uint64_t size, bool per_thread)
{
    /* Writers may go on while we read. */
    struct walk walk = {collection, paths, arena, per_thread, .budget = 4 * size + (16 << 20)};
    struct hwc_arena_header header;
    struct hwc_track track;
    walk.track = &track;
    walk.lanes = calloc(collection->columns, sizeof *walk.lanes);
    collection->lanes = calloc(collection->columns, sizeof *collection->lanes);
    collection->reasons = calloc(collection->columns, sizeof *collection->reasons);
    if (has_memory(&walk, walk.lanes) && has_memory(&walk, collection->lanes) &&
        has_memory(&walk, collection->reasons) && fetch(&walk, &header, 0, sizeof header) &&
        is_sound(&walk, header.magic == HWC_ARENA_MAGIC && header.version == HWC_ARENA_VERSION))
        add_header(&walk, &header);
    add_problem(&walk, HWC_DAMAGED, 0, walk.damaged);
    free(walk.lanes);
    free(walk.path_by_ordinal);
    return !walk.out_of_memory;
}

void hwc_collection_free(struct hwc_collection *collection)
{
    for (size_t i = 0; i < collection->path_count; i++) {
        for (size_t column = 0; collection->paths[i].columns && column < collection->columns;
             column++)
            free(collection->paths[i].columns[column].buckets);
        free(collection->paths[i].columns);
    }
    for (size_t column = 0; collection->reasons && column < collection->columns; column++)
        free(collection->reasons[column]);
    for (size_t i = 0; i < collection->problem_count; i++)
        free(collection->problems[i].name);
    free(collection->paths);
    free(collection->parts.bytes);
    free(collection->lanes);
    free(collection->reasons);
    free(collection->problems);
}
