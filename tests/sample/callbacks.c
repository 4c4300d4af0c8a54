/* Overflow callbacks on events that need no PMU. */
#include "support/counting.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

struct tally {
    volatile uint64_t calls, inside, on_owner;
    uintptr_t function;
    long owner;
};

static void count_call(const hwcount_sample *sample, void *context)
{
    struct tally *tally = context;
    tally->calls++;
    tally->inside += sample->address - tally->function < 256;
    tally->on_owner += syscall(SYS_gettid) == tally->owner;
    errno = EDOM;
}

static hwcount_sampler *open_sampler(const char *event, uint64_t period, struct tally *tally)
{
    hwcount_error *error;
    tally->owner = syscall(SYS_gettid);
    hwcount_sampler *sampler = hwcount_sampler_open(event, period, count_call, tally, NULL, &error);
    if (!sampler)
        fail_msg("%s", hwcount_error_message(error));
    return sampler;
}

static void assert_sampler_refused(const char *event, uint64_t period, int signal, const char *part)
{
    hwcount_error *error;
    hwcount_sampler_options options = {sizeof options, signal};
    assert_null(hwcount_sampler_open(event, period, count_call, NULL, &options, &error));
    assert_contains(hwcount_error_message(error), part);
    hwcount_error_free(error);
}

static bool signal_is_default(int signal)
{
    struct sigaction action;
    sigaction(signal, NULL, &action);
    return action.sa_handler == SIG_DFL;
}

static void *sample_faults(void *unused)
{
    struct tally tally = {.function = (uintptr_t)touch_pages};
    char *pages = fresh_pages(5050);
    hwcount_sampler *sampler = open_sampler("page-faults", 100, &tally);
    errno = 0;
    touch_pages(pages, 5050);
    assert_int_equal(errno, 0);
    assert_int_equal(hwcount_sampler_missed(sampler), 0);
    assert_int_equal(hwcount_sampler_close(sampler), 0);
    assert_int_equal(tally.calls, 50);
    assert_int_equal(tally.inside, 50);
    assert_int_equal(tally.on_owner, 50);
    return unused;
}

static void sample_on_four_threads(void)
{
    pthread_t threads[4];
    for (int i = 0; i < 4; i++)
        pthread_create(&threads[i], NULL, sample_faults, NULL);
    for (int i = 0; i < 4; i++)
        pthread_join(threads[i], NULL);
    assert_true(signal_is_default(SIGURG));
}

TEST(each_thread_gets_its_own_calls)
{
    in_child(sample_on_four_threads);
    need_ordinary_counting();
    as_ordinary_user(sample_on_four_threads);
}

#ifdef __aarch64__
TEST(breakpoints)
{
    assert_sampler_refused(writes_event(), 10, 0, "fire again");
}
#else
static void write_in_callback(const hwcount_sample *sample, void *context)
{
    count_call(sample, context);
    write_watched(5);
}

TEST(breakpoints)
{
    struct tally tally = {.function = (uintptr_t)write_watched};
    for (uint64_t period = 1; period <= 100; period *= 10) {
        tally.calls = tally.inside = 0;
        hwcount_sampler *sampler =
            hwcount_sampler_open(writes_event(), period, write_in_callback, &tally, NULL, NULL);
        write_watched(1000);
        assert_int_equal(hwcount_sampler_stop(sampler), 0);
        write_watched(1000);
        assert_int_equal(hwcount_sampler_start(sampler), 0);
        write_watched(234);
        hwcount_sampler_close(sampler);
        assert_int_equal(tally.calls, 1234 / period);
        assert_int_equal(tally.inside, tally.calls);
    }
}
#endif

TEST(blocked_overflows_wait_and_those_beyond_the_ring_are_told)
{
    sigset_t urgent;
    sigemptyset(&urgent);
    sigaddset(&urgent, SIGURG);
    size_t room = 4 * (size_t)getpagesize() / 16;
    for (size_t faults = 500; faults < 2 * room; faults += room) {
        struct tally tally = {0};
        char *pages = fresh_pages(faults);
        sigprocmask(SIG_BLOCK, &urgent, NULL);
        hwcount_sampler *sampler = open_sampler("page-faults", 1, &tally);
        touch_pages(pages, faults);
        hwcount_sampler_stop(sampler);
        assert_int_equal(tally.calls, 0);
        sigprocmask(SIG_UNBLOCK, &urgent, NULL);
        assert_in_range(tally.calls, faults < room ? faults : room, room);
        assert_in_range(tally.calls + (uint64_t)hwcount_sampler_missed(sampler), faults,
                        faults + 20);
        hwcount_sampler_close(sampler);
    }
}

static hwcount_sampler *shared;
static struct tally shared_tally;

static void *open_and_end(void *unused)
{
    shared = open_sampler("page-faults", 10, &shared_tally);
    return unused;
}

static void *meddle(void *results)
{
    ((int *)results)[0] = hwcount_sampler_stop(shared);
    ((int *)results)[1] = hwcount_sampler_close(shared);
    return NULL;
}

static void carry_on_in_child(void)
{
    uint64_t calls = shared_tally.calls;
    raise(SIGURG);
    sample_faults(NULL);
    assert_int_equal(shared_tally.calls, calls);
    assert_int_equal(hwcount_sampler_close(shared), 0);
}

static void close_on_another_thread_of_the_child(void)
{
    pthread_t thread;
    int results[2];
    pthread_create(&thread, NULL, meddle, results);
    pthread_join(thread, NULL);
    assert_int_equal(results[1], 0);
    sample_faults(NULL);
}

TEST(other_threads_children_and_the_end_of_a_thread)
{
    pthread_t thread;
    size_t descriptors = open_descriptors();
    pthread_create(&thread, NULL, open_and_end, NULL);
    pthread_join(thread, NULL);
    assert_int_equal(open_descriptors(), descriptors);
    assert_int_equal(hwcount_sampler_close(shared), 0);

    int results[2];
    open_and_end(NULL);
    pthread_create(&thread, NULL, meddle, results);
    pthread_join(thread, NULL);
    assert_true(results[0] == -EPERM && results[1] == -EPERM);
    in_child(carry_on_in_child);
    in_child(close_on_another_thread_of_the_child);
    shared_tally.calls = 0;
    touch_pages(fresh_pages(1000), 1000);
    assert_in_range(shared_tally.calls, 100, 103);
    assert_int_equal(hwcount_sampler_close(shared), 0);
}

static void ignore(int signal)
{
    (void)signal;
}

TEST(mistakes_are_refused_and_leave_signals_alone)
{
    assert_sampler_refused("page-fualts", 1, 0, "cannot sample page-fualts: unknown event");
    assert_sampler_refused("faults,cs", 1, 0, "one event");
    assert_sampler_refused("faults", 0, 0, "period");
    assert_sampler_refused("task-clock", 100, 0, "at least 10000 ns");
    assert_sampler_refused("faults", 1, SIGKILL, "can't be handled");
    assert_sampler_refused("faults", 1, SIGRTMIN, "real-time");
    assert_true(signal_is_default(SIGURG));
    signal(SIGUSR1, ignore);
    assert_sampler_refused("faults", 1, SIGUSR1, "its own handler");
    assert_ptr_equal(signal(SIGUSR1, SIG_DFL), ignore);
}

TEST(a_handler_that_the_program_installs_later_stays)
{
    struct tally tally = {0};
    hwcount_sampler *sampler = open_sampler("faults", 1000000, &tally);
    signal(SIGURG, ignore);
    hwcount_sampler_close(sampler);
    assert_ptr_equal(signal(SIGURG, SIG_DFL), ignore);
}

TEST(an_event_that_every_call_would_cause_again_is_refused)
{
    if (!in_lab())
        skip_because("it needs the lab's tracefs");
    assert_sampler_refused("raw_syscalls:sys_enter", 1, 0, "nothing else");
    assert_sampler_refused("cycles", 20, 0, "nothing else");
    struct tally tally = {0};
    hwcount_sampler *sampler = open_sampler("syscalls:sys_enter_getpid", 1, &tally);
    for (int i = 0; i < 100; i++)
        syscall(SYS_getpid);
    hwcount_sampler_close(sampler);
    assert_int_equal(tally.calls, 100);
}

int main(void)
{
    need_events("task-clock");
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_thread_gets_its_own_calls),
        cmocka_unit_test(breakpoints),
        cmocka_unit_test(blocked_overflows_wait_and_those_beyond_the_ring_are_told),
        cmocka_unit_test(other_threads_children_and_the_end_of_a_thread),
        cmocka_unit_test(mistakes_are_refused_and_leave_signals_alone),
        cmocka_unit_test(a_handler_that_the_program_installs_later_stays),
        cmocka_unit_test(an_event_that_every_call_would_cause_again_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
