#include "base/arithmetic.h"
#include "count/value.h"
#include "support/counting.h"

TEST(scaling_survives_products_beyond_64_bits)
{
    /* A day at 4 GHz, counted for a third of it. */
    assert_int_equal(hwc_scale(115200000000000, 86400000000000, 28800000000000), 345600000000000);
    assert_int_equal(hwc_scale(UINT64_MAX - 1, UINT64_MAX, UINT64_MAX), UINT64_MAX - 1);
    assert_int_equal(hwc_scale(UINT64_MAX, 2, 1), UINT64_MAX);
    assert_int_equal(hwc_scale(1, 5, 3), 2);
}

TEST(scaling_gives_the_nearest_integer)
{
    uint64_t seed = 1;
    for (int i = 0; i < 100000; i++) {
        uint64_t value = next_random(&seed) >> next_random(&seed) % 64;
        uint64_t numerator = next_random(&seed) >> next_random(&seed) % 64;
        uint64_t denominator = next_random(&seed) >> next_random(&seed) % 64 | 1;
        uint64_t result = hwc_scale(value, numerator, denominator);
        hwc_uint128 wanted = (hwc_uint128)value * numerator,
                    got = (hwc_uint128)result * denominator;
        if (result == UINT64_MAX && got <= wanted)
            continue;
        assert_true((got > wanted ? got - wanted : wanted - got) <= denominator / 2);
    }
}

TEST(a_narrow_counter_keeps_differences_across_zero)
{
    uint64_t seed = 2;
    for (int i = 0; i < 100000; i++) {
        unsigned spare = (unsigned)(next_random(&seed) % 33);
        uint64_t half = UINT64_MAX >> spare >> 1;
        uint64_t start = 0 - (next_random(&seed) & half), events = next_random(&seed) & half;
        uint64_t junk = next_random(&seed) & ~(UINT64_MAX >> spare);
        assert_int_equal(hwc_sign_extend((start + events) ^ junk, spare) -
                             hwc_sign_extend(start & UINT64_MAX >> spare, spare),
                         events);
    }
}

static hwcount_value part(hwcount_status status, uint64_t raw, uint64_t running, uint64_t enabled)
{
    return (hwcount_value){raw, status, .raw = raw, .enabled_ns = enabled, .running_ns = running};
}

TEST(sums_have_the_status_that_they_deserve)
{
    hwcount_value whole = part(HWCOUNT_COUNTED, 300, 30, 30);
    hwcount_value sum = hwcount_sum(whole, whole);
    assert_int_equal(sum.status, HWCOUNT_COUNTED);
    assert_int_equal(sum.count, 600);

    sum = hwcount_sum(whole, part(HWCOUNT_NOT_SCHEDULED, 0, 0, 10));
    assert_int_equal(sum.status, HWCOUNT_ESTIMATED);
    assert_int_equal(sum.count, 400);
    assert_true(sum.coverage == 0.75);

    assert_int_equal(hwcount_sum(whole, part(HWCOUNT_SIMULATED, 1, 0, 0)).status,
                     HWCOUNT_SIMULATED);
    assert_int_equal(hwcount_sum(part(HWCOUNT_NOT_SCHEDULED, 0, 0, 0), whole).status,
                     HWCOUNT_NOT_SCHEDULED);
    hwcount_value huge = part(HWCOUNT_COUNTED, UINT64_MAX - 299, 1, 1);
    assert_int_equal(hwcount_add(whole, huge).status, HWCOUNT_UNAVAILABLE);
    assert_int_equal(hwcount_sum(whole, (hwcount_value){0}).status, HWCOUNT_UNAVAILABLE);
}

TEST(a_sum_does_not_scale_what_was_left_unscaled)
{
    hwcount_value half = hwc_value_judge(part(HWCOUNT_COUNTED, 100, 10, 20), false);
    hwcount_value sum = hwcount_sum(part(HWCOUNT_COUNTED, 300, 30, 30), half);
    assert_int_equal(sum.status, HWCOUNT_ESTIMATED);
    assert_int_equal(sum.count, 400);
    assert_ptr_equal(sum.reason, half.reason);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(scaling_survives_products_beyond_64_bits),
        cmocka_unit_test(scaling_gives_the_nearest_integer),
        cmocka_unit_test(a_narrow_counter_keeps_differences_across_zero),
        cmocka_unit_test(sums_have_the_status_that_they_deserve),
        cmocka_unit_test(a_sum_does_not_scale_what_was_left_unscaled),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
