#include "region/thread.h"

#include "base/thread_end.h"
#include "diagnose/refusal.h"
#include "region/calibrate.h"

#include <errno.h>
#include <limits.h>
#include <pthread.h>

struct thread {
    struct hwc_stack stack; /* first: own_thread */
    struct hwc_arena *arena;
    uint64_t generation;
    bool held_is_noted;
    struct thread *next, **link;
};

int hwcount_regions_live;

static struct hwc_stack no_stack = {&hwc_closed_gate, &hwc_closed_gate};
HWC_THREAD_LOCAL struct hwc_stack *hwc_own_stack = &no_stack;

static HWC_THREAD_LOCAL struct {
    uint64_t failed_generation;
    size_t inherited;
    unsigned end_rounds;
    bool busy; /* marks make it no stack */
} own;

/* The lock is for the coming and going of threads and arenas. Marks never take it. */
static struct {
    pthread_mutex_t lock;
    struct hwc_arena *from_environment, *diverted;
    uint64_t generation; /* of the choice between them */
    struct thread *threads;
    bool watches_forks;
} process = {PTHREAD_MUTEX_INITIALIZER, .generation = 1};

static void on_thread_end(void *unused);
static struct hwc_thread_end thread_end = {on_thread_end};

static void take_lock(void)
{
    pthread_mutex_lock(&process.lock);
}

static void drop_lock(void)
{
    pthread_mutex_unlock(&process.lock);
}

/* False in a child that was forked with no handlers run. */
static bool is_in_this_process(const struct thread *thread)
{
    return !thread->stack.set || thread->stack.set->access->this_process;
}

/* Needs the lock. Any thread may do it, and the process's exit does it for all. */
static void note_held(struct thread *thread)
{
    hwcount_set *set = thread->stack.set;
    bool is_due = !thread->held_is_noted && set && set->turn_count && hwc_set_is_pinned(set);
    hwcount_snapshot *now = is_due ? hwcount_snapshot_new(set) : NULL;
    thread->held_is_noted = true;
    if (now && hwcount_read(set, now) == 0) {
        for (size_t event = 0; event < set->events.length; event++) {
            hwcount_value value = hwcount_delta(NULL, now, event);
            struct hwc_lane *lane = &thread->stack.pen.track->lanes[1 + event];
            lane->held_count += value.raw;
            lane->held_ns += set->tallies[event].info.turn ? value.running_ns : 0;
        }
    }
    hwcount_snapshot_free(now);
}

static void destroy(struct thread *thread)
{
    hwcount_close(thread->stack.set);
    hwc_stack_free(&thread->stack);
    hwc_arena_release(thread->arena);
    free(thread);
}

/* During calibration too, so that marks take the same path then as later. */
static struct thread *own_thread(void)
{
    return hwc_own_stack == &no_stack ? NULL : (struct thread *)hwc_own_stack;
}

static void inherit_open_regions(const struct hwc_stack *stack)
{
    own.inherited =
        stack->inherited + stack->top->depth + stack->ghosts.length + stack->ghosts.unnamed;
}

bool hwc_own_stack_put_aside(void)
{
    bool was_busy = own.busy;
    own.busy = true;
    hwc_own_stack = &no_stack;
    return was_busy;
}

void hwc_own_stack_take_back(struct hwc_stack *stack, bool was_busy)
{
    hwc_own_stack = stack;
    own.busy = was_busy;
}

static void retire_own_thread(void)
{
    struct thread *thread = own_thread();
    if (!thread)
        return;
    hwc_own_stack = &no_stack;
    /* Such a child may have closed the descriptors and reused their numbers, so they stay. */
    if (!is_in_this_process(thread)) {
        inherit_open_regions(&thread->stack);
        return;
    }

    while (thread->stack.top != thread->stack.root)
        hwc_stack_abandon(&thread->stack);
    hwc_track_note_thread_name(&thread->stack.pen);
    bool was_busy = own.busy;
    own.busy = true;
    take_lock();
    note_held(thread);
    *thread->link = thread->next;
    if (thread->next)
        thread->next->link = thread->link;
    hwc_track_hand_back(&thread->stack.pen);
    destroy(thread);
    drop_lock();
    own.busy = was_busy;
}

/* Other destructors may still mark regions, for as long as we can clean up after them. That is not
 * in the last round, when ThreadSanitizer has let go of the thread. */
static void on_thread_end(void *unused)
{
    (void)unused;
    retire_own_thread();
    if (++own.end_rounds < PTHREAD_DESTRUCTOR_ITERATIONS - 1)
        hwc_thread_end_watch(&thread_end);
    else
        own.busy = true;
}

/* The child gives the descriptors back at once, before it can close them itself. */
static void after_fork_in_child(void)
{
    if (own_thread())
        inherit_open_regions(&own_thread()->stack);
    hwc_own_stack = &no_stack;
    own.busy = true;
    for (struct thread *thread; (thread = process.threads);) {
        process.threads = thread->next;
        destroy(thread);
    }
    own.busy = false;
    drop_lock();
}

static void install_fork_handlers(void)
{
    process.watches_forks = pthread_atfork(take_lock, drop_lock, after_fork_in_child) == 0;
}

/* Comes before the lock is first taken, or a child could be forked with it held. */
static void watch_forks(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, install_fork_handlers);
}

static const char *events_of(struct hwc_arena *arena)
{
    return HWC_AT(arena, struct hwc_text_in_arena, hwc_arena_header(arena)->events)->bytes;
}

/* With no set, there is still wall time; the events are then only counted up. */
static size_t count_events(const hwcount_set *set, const char *text)
{
    struct hwc_event_list events = {0};
    if (!set)
        hwcount_error_free(hwc_events_parse(text, &events));
    size_t count = set ? hwcount_event_count(set) : events.length;
    hwc_events_free(&events);
    return count;
}

static void note_reasons(struct hwc_stack *stack, size_t events, const hwcount_error *open_error)
{
    for (size_t event = 0; event < events; event++) {
        const hwcount_error *error =
            stack->set ? hwcount_event(stack->set, event)->error : open_error;
        if (error)
            hwc_track_note_reason(&stack->pen, event, error->message);
    }
}

/* Every thread has counters of its own, and enough threads would take every descriptor. */
static hwcount_set *open_set(const char *events, uint32_t turn, hwcount_error **error)
{
    hwcount_options options = {sizeof options, .flags = HWCOUNT_ALLOW_MISSING | HWCOUNT_PINNED,
                               .turn = turn};
    if (!hwc_descriptors_are_short())
        return hwcount_open(events, &options, error);
    *error = hwc_error_within(hwc_explain_descriptors(0),
                              "with a quarter left to the program, some threads have no counters");
    return NULL;
}

static bool equip(struct thread *thread)
{
    struct hwc_arena *arena = thread->arena;
    uint32_t turn = hwc_arena_header(arena)->turn;
    hwcount_error *error;
    hwcount_set *set = thread->stack.set = open_set(events_of(arena), turn, &error);
    size_t events = count_events(set, events_of(arena));

    struct hwc_pen pen;
    struct hwc_lane *lanes = calloc(1 + events, sizeof *lanes);
    bool equipped = events && lanes && hwc_stack_init(&thread->stack, set, lanes, 1 + events) &&
                    hwc_calibrate(&thread->stack, lanes, (uint32_t)(1 + events)) &&
                    hwc_track_claim(&pen, arena, lanes, (uint32_t)(1 + events), turn);
    if (equipped) {
        hwc_stack_use(&thread->stack, pen);
        note_reasons(&thread->stack, events, error);
    }
    free(lanes);
    hwcount_error_free(error);
    return equipped;
}

static void enlist(struct thread *thread)
{
    take_lock();
    thread->next = process.threads;
    thread->link = &process.threads;
    if (thread->next)
        thread->next->link = &thread->next;
    process.threads = thread;
    drop_lock();
}

static void note_unmeasured(struct hwc_arena *arena)
{
    __atomic_add_fetch(&hwc_arena_header(arena)->threads_unmeasured, 1, __ATOMIC_RELAXED);
}

/* Needs the lock. NULL if there is none to write to. */
static struct hwc_arena *retain_current_arena(void)
{
    struct hwc_arena *arena = process.diverted ? process.diverted : process.from_environment;
    if (!arena)
        return NULL;
    if (!hwc_arena_open_out(arena)) {
        note_unmeasured(arena);
        return NULL;
    }
    hwc_arena_retain(arena);
    return arena;
}

static void start_own_thread(void)
{
    watch_forks();
    take_lock();
    struct hwc_arena *arena = retain_current_arena();
    bool is_watched = process.watches_forks && hwc_thread_end_watch(&thread_end);
    own.failed_generation = process.generation;
    drop_lock();
    if (!arena)
        return;

    struct thread *thread = calloc(1, sizeof *thread);
    if (thread)
        *thread = (struct thread){.arena = arena, .generation = own.failed_generation};
    if (!thread || !is_watched || !equip(thread)) {
        note_unmeasured(arena);
        if (thread)
            destroy(thread);
        else
            hwc_arena_release(arena);
        return;
    }
    thread->stack.inherited = own.inherited;
    own.inherited = own.failed_generation = 0;
    enlist(thread);
    hwc_own_stack = &thread->stack;
    hwc_stack_set_gates(&thread->stack);
}

static bool is_current(const struct thread *thread)
{
    return thread && is_in_this_process(thread) &&
           thread->generation == __atomic_load_n(&process.generation, __ATOMIC_SEQ_CST);
}

HWC_NOINLINE static void replace_own_thread(void)
{
    int saved = errno, cancellation;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancellation);
    own.busy = true;
    do {
        retire_own_thread();
        if (own.failed_generation != __atomic_load_n(&process.generation, __ATOMIC_SEQ_CST))
            start_own_thread();
    } while (own_thread() && !is_current(own_thread()));
    own.busy = false;
    pthread_setcancelstate(cancellation, NULL);
    errno = saved;
}

struct hwc_stack *hwc_own_stack_update(void)
{
    if (HWC_UNLIKELY(!is_current(own_thread())) && !own.busy)
        replace_own_thread();
    return own_thread() ? hwc_own_stack : NULL;
}

/* Needs the lock. Each thread finds out at its next mark. */
static void choose(struct hwc_arena *diverted)
{
    process.diverted = diverted;
    __atomic_add_fetch(&process.generation, 1, __ATOMIC_SEQ_CST);
    __atomic_store_n(&hwcount_regions_live, diverted || process.from_environment, __ATOMIC_RELAXED);
    for (struct thread *thread = process.threads; thread; thread = thread->next)
        hwc_stack_close_gates(&thread->stack);
}

bool hwc_threads_divert(struct hwc_arena *arena)
{
    watch_forks();
    take_lock();
    bool is_free = !process.diverted;
    if (is_free)
        choose(arena);
    if (is_free && process.from_environment)
        __atomic_add_fetch(&hwc_arena_header(process.from_environment)->measured_elsewhere, 1,
                           __ATOMIC_RELAXED);
    drop_lock();
    return is_free;
}

void hwc_threads_undivert(struct hwc_arena *arena)
{
    take_lock();
    if (process.diverted == arena)
        choose(NULL);
    drop_lock();
    retire_own_thread();
}

/* Now, before the program can change its environment, its user or its root. */
__attribute__((constructor(101))) static void on_load(void)
{
    const char *address = secure_getenv(HWC_ARENA_VARIABLE);
    if (!address)
        return;
    int saved = errno;
    process.from_environment = hwc_arena_find(address);
    hwcount_regions_live = process.from_environment != NULL;
    errno = saved;
}

/* Other threads may still be running, so only this one's things are released. */
__attribute__((destructor(101))) static void on_exit_or_unload(void)
{
    if (!process.watches_forks || own.busy)
        return;
    retire_own_thread();
    own.busy = true;
    take_lock();
    for (struct thread *thread = process.threads; thread; thread = thread->next)
        if (is_in_this_process(thread))
            note_held(thread);
    hwc_thread_end_cancel(&thread_end);
    drop_lock();
    own.busy = false;
}
