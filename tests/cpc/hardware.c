/* libcpc on hardware counters. */
#include "cpc/support.h"
#include "hardware/pmu.h"

__attribute__((noinline)) static uint64_t count_once(cpc_buf_t *before, uint64_t n)
{
    cpc_set_sample(cpc, set, before);
    spin(n);
    cpc_set_sample(cpc, set, buffer);
    cpc_buf_sub(cpc, buffer, buffer, before);
    return value_in(buffer, 0);
}

/* A program may print these between two samples. */
TEST(the_first_tick_and_npic_add_next_to_nothing)
{
    request("instructions", 0, 0);
    assert_int_equal(cpc_bind_curlwp(cpc, set, 0), 0);
    uint64_t before = sampled(0);
    cpc_buf_tick(cpc, buffer);
    cpc_npic(cpc);
    assert_in_range(sampled(0) - before, 1, 20000);
}

TEST(the_loop_gives_4n)
{
    request("PAPI_tot_ins", 0, 0);
    request("cycles", 0, 0);
    cpc_buf_t *before = cpc_buf_create(cpc, set);
    assert_int_equal(cpc_bind_curlwp(cpc, set, 0), 0);
    count_once(before, 1);
    uint64_t cost = count_once(before, 1) - 4;
    for (uint64_t n = 1000; n <= 100000000; n *= 10)
        assert_instructions(count_once(before, n) - cost, 4 * n);
    if (in_lab()) {
        assert_within(value_in(buffer, 1), 800000000, 0.001);
        /* The lab's steady clock ticks every 16 ns. */
        assert_within(cpc_buf_tick(cpc, buffer), 50000000, 0.01);
    }
}

TEST(a_set_that_does_not_fit_does_not_bind)
{
    uint_t counters = cpc_npic(cpc);
    if (in_lab())
        assert_int_equal(counters, 7);
    for (uint_t i = 0; i <= counters; i++)
        request("instructions", 0, 0);
    assert_fails(cpc_bind_curlwp(cpc, set, 0), EINVAL);
    assert_int_equal(subcode, CPC_RESOURCE_UNAVAIL);
}

TEST(overflow_of_cycles)
{
    const uint64_t preset = UINT64_MAX - 9999999;
    request("cycles", preset, CPC_OVF_NOTIFY_EMT);
    handle_overflows(preset, spin);
    assert_int_equal(cpc_bind_curlwp(cpc, set, 0), 0);
    spin(25500000);
    cpc_unbind(cpc, set);
    assert_in_range(overflows.count, in_lab() ? 20 : 1, in_lab() ? 20 : 1000);
    assert_in_range(overflows.first_value, 0, 100000);
    assert_int_equal(overflows.elsewhere, 0);
}

TEST(attributes_are_checked_when_a_request_is_added)
{
    char name[] = "cmask";
    assert_fails(cpc_set_add_request(cpc, set, "instructions", 0, CPC_COUNT_USER, 1,
                                     &(cpc_attr_t){name, 1 << 20}),
                 EINVAL);
    assert_in_range(subcode, CPC_INVALID_ATTRIBUTE, CPC_ATTRIBUTE_OUT_OF_RANGE);
}

TEST(a_number_is_a_raw_event)
{
    if (!in_lab())
        skip_because("the codes are Arm's");
    request("0x8", 0, 0);
    request("17", 0, 0);
    assert_int_equal(cpc_bind_curlwp(cpc, set, 0), 0);
    spin(1000000);
    assert_within(sampled(0), 4000000, 0.01);
    assert_within(sampled(1), 8000000, 0.01);
}

static void note_event(void *seen, uint_t pic, const char *event)
{
    *(int *)seen +=
        pic == 1 && (strcmp(event, "instructions") == 0 || strcmp(event, "PAPI_tot_ins") == 0);
    assert_string_not_equal(event, "task-clock");
}

TEST(the_events_of_a_counter)
{
    int seen = 0;
    cpc_walk_events_pic(cpc, 1, &seen, note_event);
    cpc_walk_generic_events_pic(cpc, 1, &seen, note_event);
    assert_true(seen >= 2);
    cpc_walk_events_pic(cpc, 99, &seen, note_event);
    assert_int_equal(subcode, CPC_INVALID_PICNUM);
    char name[] = "picnum";
    assert_int_equal(
        cpc_set_add_request(cpc, set, "instructions", 0, CPC_COUNT_USER, 1, &(cpc_attr_t){name, 1}),
        0);
}

int main(void)
{
    need_events("instructions,cycles");
    const struct CMUnitTest tests[] = {
        CPC_TEST(the_first_tick_and_npic_add_next_to_nothing),
        CPC_TEST(the_loop_gives_4n),
        CPC_TEST(a_set_that_does_not_fit_does_not_bind),
        CPC_TEST(overflow_of_cycles),
        CPC_TEST(attributes_are_checked_when_a_request_is_added),
        CPC_TEST(a_number_is_a_raw_event),
        CPC_TEST(the_events_of_a_counter),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
