/* libcpc on events that need no PMU. */
#include "cpc/support.h"

#include <dlfcn.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

TEST(counters_start_from_their_presets)
{
    request(writes_event(), 1000, 0);
    request(writes_event(), UINT64_MAX - 4, 0);
    assert_fails(cpc_set_sample(cpc, set, buffer), EINVAL);
    assert_int_equal(cpc_bind_curlwp(cpc, set, 0), 0);
    assert_fails(cpc_set_add_request(cpc, set, "faults", 0, CPC_COUNT_USER, 0, NULL), EINVAL);
    write_watched(10);
    assert_int_equal(sampled(0), 1010);
    assert_int_equal(sampled(1), 5);

    assert_fails(cpc_enable(cpc), EINVAL);
    assert_int_equal(cpc_disable(cpc), 0);
    assert_fails(cpc_disable(cpc), EINVAL);
    write_watched(100);
    assert_int_equal(cpc_enable(cpc), 0);
    assert_int_equal(cpc_request_preset(cpc, 0, 50), 0);
    assert_int_equal(sampled(0), 1010);
    assert_int_equal(cpc_set_restart(cpc, set), 0);
    write_watched(3);
    assert_int_equal(sampled(0), 53);

    assert_int_equal(cpc_unbind(cpc, set), 0);
    assert_fails(cpc_unbind(cpc, set), EINVAL);
    assert_fails(cpc_request_preset(cpc, 0, 0), EINVAL);
}

TEST(binding_again_takes_the_place_of_the_bound_set)
{
    request(writes_event(), 10, 0);
    cpc_set_t *first = set;
    cpc_buf_t *first_buffer = buffer;
    assert_int_equal(cpc_bind_curlwp(cpc, set, 0), 0);
    size_t descriptors = open_descriptors();
    write_watched(5);
    assert_int_equal(cpc_bind_curlwp(cpc, set, 0), 0);
    assert_int_equal(sampled(0), 10);

    set = cpc_set_create(cpc);
    request(writes_event(), 20, 0);
    assert_int_equal(cpc_bind_curlwp(cpc, set, 0), 0);
    write_watched(1);
    assert_int_equal(sampled(0), 21);
    assert_fails(cpc_set_sample(cpc, first, first_buffer), EINVAL);
    assert_int_equal(open_descriptors(), descriptors);
}

TEST(buffers)
{
    request(writes_event(), 0, 0);
    cpc_buf_t *before = cpc_buf_create(cpc, set), *other = cpc_buf_create(cpc, set);
    cpc_bind_curlwp(cpc, set, 0);
    write_watched(2);
    cpc_set_sample(cpc, set, before);
    write_watched(30);
    usleep(2000);
    sampled(0);
    assert_true(cpc_buf_hrtime(cpc, buffer) >= cpc_buf_hrtime(cpc, before) + 2000000);
    assert_in_range(gethrtime() - cpc_buf_hrtime(cpc, buffer), 0, 10000000000);
    assert_in_range(gethrvtime(), 1, 10000000000);
    assert_int_equal(_lwp_self(), getpid());

    cpc_buf_sub(cpc, other, buffer, before);
    assert_int_equal(value_in(other, 0), 30);
    assert_in_range(cpc_buf_tick(cpc, other), 1, cpc_buf_tick(cpc, buffer) - 1);
    cpc_buf_add(cpc, other, other, buffer);
    assert_int_equal(value_in(other, 0), 62);
    cpc_buf_set(cpc, before, 0, 7);
    cpc_buf_copy(cpc, other, before);
    assert_int_equal(value_in(other, 0), 7);
    cpc_buf_zero(cpc, other);
    assert_int_equal(value_in(other, 0) + cpc_buf_tick(cpc, other), 0);

    assert_fails(cpc_buf_get(cpc, other, 1, &(uint64_t){0}), EINVAL);
    assert_fails(cpc_buf_set(cpc, other, -1, 0), EINVAL);
    assert_fails(cpc_set_sample(cpc, set, cpc_buf_create(cpc, cpc_set_create(cpc))), EINVAL);
    assert_int_equal(cpc_buf_destroy(cpc, other), 0);
}

static void *write_and_sample(void *count)
{
    cpc_buf_t *own = cpc_buf_create(cpc, set);
    write_watched(40);
    *(uint64_t *)count = cpc_set_sample(cpc, set, own) == 0 ? value_in(own, 0) : UINT64_MAX;
    return NULL;
}

static uint64_t count_of_a_new_thread(void)
{
    pthread_t thread;
    uint64_t count;
    pthread_create(&thread, NULL, write_and_sample, &count);
    pthread_join(thread, NULL);
    return count;
}

static void bind_anew(void)
{
    assert_fails(cpc_set_sample(cpc, set, buffer), EINVAL);
    assert_int_equal(cpc_bind_curlwp(cpc, set, 0), 0);
    assert_int_equal(sampled(0), 100);
}

TEST(a_new_thread_inherits_a_set_of_its_own)
{
    request(writes_event(), 100, 0);
    cpc_bind_curlwp(cpc, set, 0);
    assert_int_equal(count_of_a_new_thread(), UINT64_MAX);
    cpc_unbind(cpc, set);

    cpc_bind_curlwp(cpc, set, CPC_BIND_LWP_INHERIT);
    size_t descriptors = open_descriptors();
    write_watched(1);
    assert_int_equal(count_of_a_new_thread(), 140);
    assert_int_equal(open_descriptors(), descriptors);
    in_child(bind_anew);
    assert_int_equal(sampled(0), 101);
}

TEST(a_thread_of_another_process)
{
    int go[2];
    assert_int_equal(pipe(go), 0);
    pid_t child = fork();
    if (child == 0) {
        write_watched(read(go[0], &(char){0}, 1) ? 77 : 0);
        _exit(0);
    }
    request(writes_event(), 0, 0);
    pctx_t *process = pctx_capture(child, NULL, 0, NULL);
    assert_fails(cpc_bind_pctx(cpc, process, (unsigned)getpid(), set, 0), ESRCH);
    assert_int_equal(cpc_bind_pctx(cpc, process, 1, set, 0), 0);
    assert_int_equal(write(go[1], "", 1), 1);
    waitpid(child, NULL, 0);
    assert_int_equal(sampled(0), 77);
    pctx_release(process);
    assert_null(pctx_capture(child, NULL, 0, NULL));
    close(go[0]);
    close(go[1]);
}

TEST(a_cpu)
{
    if (geteuid() != 0)
        skip_because("counting a CPU needs root");
    cpu_set_t before, during;
    sched_getaffinity(0, sizeof before, &before);
    request("page-faults", 0, CPC_COUNT_SYSTEM);
    assert_fails(cpc_bind_cpu(cpc, 1000, set, 0), EINVAL);
    assert_int_equal(subcode, CPC_PBIND_FAILED);
    assert_int_equal(cpc_bind_cpu(cpc, sched_getcpu(), set, 0), 0);
    sched_getaffinity(0, sizeof during, &during);
    assert_int_equal(CPU_COUNT(&during), 1);
    assert_fails(cpc_bind_curlwp(cpc, set, 0), EAGAIN);
    touch_pages(fresh_pages(5000), 5000);
    assert_in_range(sampled(0), 5000, in_lab() ? 5100 : UINT32_MAX);
    cpc_unbind(cpc, set);
    sched_getaffinity(0, sizeof during, &during);
    assert_true(CPU_EQUAL(&before, &during));
}

TEST(overflow_freezes_the_set_and_signals)
{
    char *pages = fresh_pages(3000);
    request("page-faults", UINT64_MAX - 999, CPC_OVF_NOTIFY_EMT);
    handle_overflows(0, touch_pages);
    assert_int_equal(cpc_bind_curlwp(cpc, set, 0), 0);
    touch_pages(pages, 3000);
    assert_int_equal(overflows.count, 1);
    assert_in_range(sampled(0), 0, 5 + STRAY_FAULTS);
    assert_int_equal(sampled(0), overflows.first_value);

    pages = fresh_pages(2050);
    handle_overflows(UINT64_MAX - 99, touch_pages);
    cpc_set_restart(cpc, set);
    touch_pages(pages, 2050);
    assert_int_equal(overflows.count, 11);
    assert_int_equal(overflows.elsewhere, 0);
}

TEST(a_counter_that_goes_on_from_0_does_not_overflow_again)
{
    char *pages = fresh_pages(150), *more = fresh_pages(500);
    request("page-faults", UINT64_MAX - 99, CPC_OVF_NOTIFY_EMT);
    handle_overflows(0, touch_pages);
    assert_int_equal(cpc_bind_curlwp(cpc, set, 0), 0);
    touch_pages(pages, 150);
    assert_int_equal(cpc_enable(cpc), 0);
    touch_pages(more, 500);
    assert_in_range(sampled(0), 500, 510 + STRAY_FAULTS);
    assert_int_equal(overflows.count, 1);
}

static void request_overflow_at(const char *function)
{
#ifndef __x86_64__
    skip_because("only x86 can sample a breakpoint");
#endif
    char event[64];
    snprintf(event, sizeof event, "mem:%p:x", dlsym(RTLD_DEFAULT, function));
    request(event, UINT64_MAX, CPC_OVF_NOTIFY_EMT);
}

TEST(a_handler_does_not_restart_the_set_in_the_middle_of_a_sample)
{
    request_overflow_at("hwcount_delta");
    request(writes_event(), 0, 0);
    cpc_buf_t *interrupted = cpc_buf_create(cpc, set);
    handle_overflows(1, NULL);
    assert_int_equal(cpc_bind_curlwp(cpc, set, 0), 0);
    write_watched(25);
    assert_int_equal(cpc_set_sample(cpc, set, interrupted), 0);
    assert_int_equal(overflows.count, 1);
    assert_int_equal(value_in(interrupted, 1), 25);
}

TEST(no_signal_comes_from_within_unbind)
{
    request_overflow_at("hwcount_sampler_close");
    handle_overflows(0, NULL);
    assert_int_equal(cpc_bind_curlwp(cpc, set, 0), 0);
    assert_int_equal(cpc_unbind(cpc, set), 0);
    assert_int_equal(overflows.count, 0);
}

static void *touch_250(void *pages)
{
    touch_pages(pages, 250);
    return NULL;
}

TEST(a_thread_that_inherits_overflow_begins_with_a_signal)
{
    char *pages = fresh_pages(250);
    request("page-faults", UINT64_MAX - 999999, CPC_OVF_NOTIFY_EMT);
    handle_overflows(UINT64_MAX - 99, touch_pages);
    assert_int_equal(cpc_bind_curlwp(cpc, set, CPC_BIND_LWP_INHERIT), 0);
    pthread_t thread;
    pthread_create(&thread, NULL, touch_250, pages);
    pthread_join(thread, NULL);
    assert_int_equal(overflows.first_value, UINT64_MAX);
    assert_int_equal(overflows.count, 1 + 2);
}

static void assert_rejected(const char *event, uint_t flags, const char *attribute, uint64_t value,
                            int expected)
{
    cpc_attr_t attributes = {(char *)attribute, value};
    assert_fails(cpc_set_add_request(cpc, set, event, 0, flags, attribute != NULL, &attributes),
                 EINVAL);
    assert_int_equal(subcode, expected);
}

static void bind_for_the_kernel(void)
{
    request("page-faults", 0, CPC_COUNT_SYSTEM);
    assert_fails(cpc_bind_curlwp(cpc, set, 0), EACCES);
    assert_contains(message, "perf_event_paranoid");
}

TEST(errors_have_subcodes_and_causes)
{
    assert_null(cpc_open(1));
    assert_rejected("page-fualts", CPC_COUNT_USER, NULL, 0, CPC_INVALID_EVENT);
    assert_contains(message, "cpc_set_add_request: cannot count page-fualts: unknown event");
    assert_rejected("cs,faults", CPC_COUNT_USER, NULL, 0, CPC_INVALID_EVENT);
    assert_rejected("faults", 0, NULL, 0, CPC_REQ_INVALID_FLAGS);
    assert_rejected("faults", CPC_COUNT_USER | 0x100, NULL, 0, CPC_REQ_INVALID_FLAGS);
    assert_rejected("faults", CPC_COUNT_USER, "colour", 1, CPC_INVALID_ATTRIBUTE);
    assert_rejected("faults", CPC_COUNT_USER, "picnum", 99, CPC_INVALID_PICNUM);
    assert_fails(cpc_bind_curlwp(cpc, set, 0), EINVAL);
    if (read_setting(PARANOID) == 2)
        as_ordinary_user(bind_for_the_kernel);
}

static void bind_with_no_key_left(void)
{
    static int mine;
    pthread_key_t last;
    while (pthread_key_create(&last, NULL) == 0)
        continue;
    pthread_setspecific(0, &mine);
    request("page-faults", 0, 0);
    assert_fails(cpc_bind_curlwp(cpc, set, 0), ENOMEM);
    assert_ptr_equal(pthread_getspecific(0), &mine);
}

/* The first test, since a key is made only once. */
TEST(a_program_that_has_taken_every_thread_key_keeps_them)
{
    if (IS_SANITIZED)
        skip_because("the first key is the sanitizer's");
    in_child(bind_with_no_key_left);
}

static void note_request(void *seen, int index, const char *event, uint64_t preset, uint_t flags,
                         int count, const cpc_attr_t *attributes)
{
    (void)attributes;
    *(int *)seen += index == 1 && strcmp(event, "faults") == 0 && preset == 9 &&
                    flags == CPC_COUNT_USER && !count;
}

static void note_event(void *seen, const char *event)
{
    *(int *)seen += strcmp(event, "task-clock") == 0;
}

TEST(walks)
{
    int seen = 0;
    request("task-clock", 0, 0);
    request("faults", 9, 0);
    cpc_walk_requests(cpc, set, &seen, note_request);
    cpc_walk_events_all(cpc, &seen, note_event);
    cpc_walk_generic_events_all(cpc, &seen, note_event);
    assert_int_equal(seen, 2);
    assert_contains(cpc_cciname(cpc), "perf_event");
    assert_true(cpc_caps(cpc) & CPC_CAP_OVERFLOW_INTERRUPT);
}

int main(void)
{
    need_events("task-clock");
    const struct CMUnitTest tests[] = {
        CPC_TEST(a_program_that_has_taken_every_thread_key_keeps_them),
        CPC_TEST(counters_start_from_their_presets),
        CPC_TEST(binding_again_takes_the_place_of_the_bound_set),
        CPC_TEST(buffers),
        CPC_TEST(a_new_thread_inherits_a_set_of_its_own),
        CPC_TEST(a_thread_of_another_process),
        CPC_TEST(a_cpu),
        CPC_TEST(overflow_freezes_the_set_and_signals),
        CPC_TEST(a_counter_that_goes_on_from_0_does_not_overflow_again),
        CPC_TEST(a_handler_does_not_restart_the_set_in_the_middle_of_a_sample),
        CPC_TEST(no_signal_comes_from_within_unbind),
        CPC_TEST(a_thread_that_inherits_overflow_begins_with_a_signal),
        CPC_TEST(errors_have_subcodes_and_causes),
        CPC_TEST(walks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
