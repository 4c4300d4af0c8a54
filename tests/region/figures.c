/* What regions report. Page faults and breakpoints give the known answers. */
#include "region/key.h"
#include "region/sums.h"
#include "support/regions.h"

#include <stdio.h>
#include <unistd.h>

static char *pages;

static void fault(size_t count)
{
    touch_pages(pages, count);
    pages += count * (size_t)getpagesize();
}

TEST(totals_and_self_by_path)
{
    regions_open(writes_event(), 0);
    for (int i = 0; i < 3; i++) {
        hwcount_region_begin("solve");
        write_watched(10);
        IN_REGION("inner", write_watched(2));
        IN_REGION("other", IN_REGION("inner", write_watched(5)));
        IN_REGION("inner", write_watched(4));
        hwcount_region_end("solve");
        write_watched(100);
    }
    IN_REGION("inner", write_watched(1));
    regions_read();
    assert_tree("solve:3 solve/inner:6 solve/other:3 solve/other/inner:3 inner:1");
    assert_problems("");
    assert_int_equal(region_count("solve", 0), 63);
    assert_int_equal(region_at("solve")->events[0].self, 30);
    assert_int_equal(region_at("solve/other")->events[0].self, 0);
    const hwcount_figures *inner = &region_at("solve/inner")->events[0];
    assert_true(inner->total.count == 18 && inner->min == 2 && inner->median == 2 &&
                inner->max == 4);
    assert_int_equal(region_at("solve/other/inner")->depth, 2);
}

static void count_software_events(void)
{
    regions_open("page-faults,task-clock,cs", 0);
    pages = fresh_pages(300);
    IN_REGION("work", (fault(300), burn_cpu(5000000), nap(20), usleep(20000)));
    regions_read();
    const hwcount_region *work = region_at("work");
    assert_in_range(region_count("work", 0), 300, 310 + STRAY_FAULTS);
    assert_in_range(region_count("work", 1), 4500000, work->wall.total.count - 19000000);
    assert_in_range(region_count("work", 2), 21, 100);
}

TEST(software_events_and_wall_time)
{
    count_software_events();
    regions_close(NULL);
    need_ordinary_counting();
    as_ordinary_user(count_software_events);
}

static void mark_with_no_kernel(void)
{
    regions_open("task-clock,cs,page-faults", 0);
    IN_REGION("a", IN_REGION("b", usleep(50000)));
    IN_REGION("a", IN_REGION("b", spin(1)));
    forbid_system_calls();
    for (int i = 0; i < 20000; i++)
        IN_REGION("a", IN_REGION("b", spin(1)));
    exit_at_once(0);
}

TEST(marks_make_no_system_call)
{
    regions_close(NULL);
    in_child(mark_with_no_kernel);
}

TEST(the_distribution_of_calls)
{
    regions_open("page-faults", 0);
    pages = fresh_pages(200 * 201 / 2);
    IN_REGION("warm", fault(0));
    for (size_t i = 0; i < 200; i++)
        IN_REGION("steps", fault(i * 77 % 200 + 1));
    regions_read();
    const hwcount_figures *steps = &region_at("steps")->events[0];
    assert_faults(steps->min, 1);
    assert_faults(steps->max, 200);
    assert_in_range(steps->median, 97, 103 + STRAY_FAULTS);
    assert_in_range(steps->p99, 192, 204 + STRAY_FAULTS);
}

TEST(buckets_are_ordered_and_narrow)
{
    uint64_t seed = 3;
    for (int i = 0; i < 200000; i++) {
        uint64_t value = next_random(&seed) >> next_random(&seed) % 64;
        uint64_t middle = hwc_bucket_middle(hwc_bucket_of(value));
        assert_true((middle > value ? middle - value : value - middle) <= value / 32);
        assert_in_range(hwc_bucket_of(value + (value < UINT64_MAX)) - hwc_bucket_of(value), 0, 1);
    }
    assert_int_equal(hwc_bucket_of(UINT64_MAX), HWC_BUCKETS - 1);
}

TEST(sums_of_any_size_survive_packing)
{
    static struct hwc_loose_sums given[3], unpacked;
    struct hwc_packed_sums packed = {0};
    uint64_t seed = 6;
    for (size_t i = 0; i < HWC_BUCKETS; i++)
        given[2].room[i] = next_random(&seed) >> i % 64;
    given[0].sums = (struct hwc_sums){1, 127, 128, UINT64_MAX, 5, 6, 7, 8, 9, 10};
    given[2].sums = (struct hwc_sums){.bucket_count = HWC_BUCKETS, .buckets = given[2].room};
    for (size_t i = 0; i < HWC_LENGTH(given); i++)
        assert_true(hwc_sums_pack(&packed, &given[i].sums));

    const uint8_t *at = packed.bytes;
    for (size_t i = 0; i < HWC_LENGTH(given); i++) {
        at = hwc_sums_unpack(at, &unpacked);
        given[i].sums.buckets = unpacked.room;
        assert_memory_equal(&unpacked, &given[i], sizeof unpacked);
    }
    assert_ptr_equal(at, packed.bytes + packed.length);
    free(packed.bytes);
}

TEST(every_byte_of_a_name_matters_and_none_beyond)
{
    uint64_t seed = 4;
    for (size_t length = 1; length <= 100; length++) {
        char *name = malloc(length);
        for (size_t i = 0; i < length; i++)
            name[i] = (char)next_random(&seed);
        struct hwc_key key = hwc_key_of(name, length, 0);
        for (size_t bit = 0; bit < 8 * length; bit++) {
            name[bit / 8] ^= (char)(1 << bit % 8);
            struct hwc_key other = hwc_key_of(name, length, 0);
            assert_false(hwc_key_same_name(&key, &other));
            name[bit / 8] ^= (char)(1 << bit % 8);
        }
        free(name);
    }
}

TEST(names_are_text_and_not_addresses)
{
    regions_open("task-clock", 0);
    char name[64];
    for (int i = 0; i < 6; i++) {
        snprintf(name, sizeof name,
                 i % 3 ? "a long name that differs in the middle: %d, %s" : "n%d", i % 2, "there");
        IN_REGION(name, spin(1));
    }
    IN_REGION("n0", spin(1));
    (hwcount_region_begin)("n1");
    (hwcount_region_end)("n1");
    hwcount_region_begin("n1");
    hwcount_region_end(NULL);
    IN_REGION("", IN_REGION(NULL, spin(1)));
    regions_read();
    assert_tree("n0:2 a long name that differs in the middle: 1, there:2 "
                "a long name that differs in the middle: 0, there:2 n1:3 :1 /(null):1");
}

static void recurse(int depth) /* NOLINT(misc-no-recursion) */
{
    HWCOUNT_REGION("f");
    write_watched(1);
    if (depth == 0)
        return;
    recurse(depth - 1);
    recurse(depth - 1);
}

TEST(recursion_in_a_scope)
{
    regions_open(writes_event(), 0);
    recurse(2);
    regions_read();
    assert_tree("f:1 f/f:2 f/f/f:4");
    assert_int_equal(region_count("f", 0), 7);
    assert_int_equal(region_at("f/f")->events[0].self, 2);
}

TEST(a_report_since_another)
{
    regions_open(writes_event(), HWCOUNT_PER_THREAD);
    IN_REGION("old", write_watched(1));
    IN_REGION("both", write_watched(20));
    regions_read();
    hwcount_region_report *earlier = report;
    IN_REGION("both", write_watched(3));
    IN_REGION("both", write_watched(5));
    IN_REGION("new", write_watched(1));
    report = hwcount_regions_read(regions, earlier);
    hwcount_region_report_free(earlier);
    assert_tree("both:2 new:1");
    const hwcount_region *const whole_and_part[] = {region_at("both"), region_at("both")->threads};
    for (size_t i = 0; i < HWC_LENGTH(whole_and_part); i++) {
        const hwcount_figures *both = &whole_and_part[i]->events[0];
        assert_true(both->total.count == 8 && both->min == 3 && both->max == 5);
    }
}

TEST(a_region_about_as_small_as_its_cost_is_flagged)
{
    regions_open("task-clock", 0);
    for (int i = 0; i < 3; i++)
        IN_REGION("large", burn_cpu(1000000));
    /* One preemption inside a call makes it large, so the best of some tries is taken. */
    bool flagged = false;
    for (char name[] = "a"; !flagged && name[0] < 'z'; name[0]++) {
        for (int i = 0; i < 100; i++)
            IN_REGION(name, (void)0);
        regions_read();
        flagged = region_at(name)->wall.near_cost && region_at(name)->events[0].near_cost;
    }
    assert_true(flagged);
    assert_false(region_at("large")->wall.near_cost);
    assert_true(report->wall.own_cost > 0 &&
                report->events[0].pair_cost > report->events[0].own_cost);
    assert_false(report->events[0].corrected);
}

TEST(an_event_that_is_missing_has_no_count)
{
    hwcount_error *error;
    regions_close(NULL);
    assert_null(hwcount_regions_open("nonsense", NULL, &error));
    assert_string_equal(hwcount_error_cause(error), "unknown-event");
    hwcount_error_free(error);

    regions_open("nonsense,task-clock", HWCOUNT_ALLOW_MISSING);
    assert_null(hwcount_regions_open(NULL, NULL, NULL));
    IN_REGION("a", spin(1000));
    regions_read();
    assert_int_equal(region_at("a")->events[0].total.status, HWCOUNT_UNAVAILABLE);
    assert_contains(region_at("a")->events[0].total.reason, "unknown event");
    assert_true(region_count("a", 1) > 0);
}

int main(void)
{
    need_events("task-clock");
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(totals_and_self_by_path),
        cmocka_unit_test(software_events_and_wall_time),
        cmocka_unit_test(marks_make_no_system_call),
        cmocka_unit_test(the_distribution_of_calls),
        cmocka_unit_test(buckets_are_ordered_and_narrow),
        cmocka_unit_test(sums_of_any_size_survive_packing),
        cmocka_unit_test(every_byte_of_a_name_matters_and_none_beyond),
        cmocka_unit_test(names_are_text_and_not_addresses),
        cmocka_unit_test(recursion_in_a_scope),
        cmocka_unit_test(a_report_since_another),
        cmocka_unit_test(a_region_about_as_small_as_its_cost_is_flagged),
        cmocka_unit_test(an_event_that_is_missing_has_no_count),
    };
    return cmocka_run_group_tests(tests, NULL, regions_close);
}
