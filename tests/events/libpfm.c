/* libpfm4 reads its settings once, so each group of tests has a process of its own. */
#include "events/chip.h"
#include "events/expect.h"

/* ---- With LIBPFM_FORCE_PMU ---- */

TEST(names_masks_and_attributes_are_encoded)
{
    machine_enter("intel-icelake");
    assert_int_equal(expect_encodings("MEM_LOAD_RETIRED:L1_MISS", "4:8d1")->kind, HWC_EVENT_CORE);
    expect_encodings("mem_load_retired.l1_miss", "4:8d1");
    expect_encodings("icl::MEM_LOAD_RETIRED:L2_MISS", "4:10d1");
    expect_encodings("MEM_TRANS_RETIRED:LOAD_LATENCY:ldlat=4", "4:1cd:4:0");
    const struct hwc_event *event = expect_encodings("UOPS_ISSUED:ANY:c=2:i=1:e:k", "4:284010e");
    assert_int_equal(event->modifiers.modes, HWC_MODE_KERNEL);
    expect_names("UOPS_ISSUED:ANY:c=1 , {L1D:REPLACEMENT:u}",
                 "UOPS_ISSUED:ANY:c=1|L1D:REPLACEMENT:u");
}

TEST(nothing_is_dropped_in_silence)
{
    machine_enter("intel-icelake");
    expect_refusal("UOPS_ISSUED:ANY:c=1:i", HWC_CAUSE_BAD_ARGUMENT, "write :i=1 to invert");
    expect_refusal("UOPS_ISSUED:ANY:k=1", HWC_CAUSE_BAD_ARGUMENT, "can't set the mode");
    expect_refusal("UOPS_ISSUED:ANY:period=9", HWC_CAUSE_UNKNOWN_EVENT, "libpfm4 says");
}

TEST(faults_are_explained)
{
    machine_enter("intel-icelake");
    expect_refusal("MEM_LOAD_RETIRED", HWC_CAUSE_UNKNOWN_EVENT, "needs a unit mask");
    expect_refusal("MEM_LOAD_RETIRED:FB_HITT", HWC_CAUSE_UNKNOWN_EVENT,
                   "did you mean MEM_LOAD_RETIRED:FB_HIT?");
    expect_refusal("MEM_LAOD_RETIRED:FB_HIT", HWC_CAUSE_UNKNOWN_EVENT,
                   "did you mean MEM_LOAD_RETIRED:FB_HIT?");
    expect_refusal("MEM_LOAD_RETIRED.FB_HITT", HWC_CAUSE_UNKNOWN_EVENT, "did you mean");
    expect_list_error("cycles:x", HWC_CAUSE_SYNTAX, "unknown modifier 'x'");
}

/* ---- With LIBPFM_ENCODE_INACTIVE ---- */

TEST(its_spellings_of_generic_events_are_generic)
{
    machine_leave();
    assert_string_equal(parse_one("perf::PERF_COUNT_SW_TASK_CLOCK")->generic, "task-clock");
    assert_string_equal(parse_one("PERF_COUNT_HW_INSTRUCTIONS:u")->generic, "instructions");
}

TEST(the_real_cpus_tables_are_not_used_for_a_replayed_one)
{
    machine_enter("amd-zen");
    expect_refusal("PERF_COUNT_HW_INSTRUCTIONS", HWC_CAUSE_UNKNOWN_EVENT, "unknown event");
}

static uint64_t config_on(const char *chip_name, const char *text)
{
    struct hwc_chip *chip;
    struct hwc_event_list list;
    assert_null(hwc_chip_load(chip_name, &chip));
    assert_null(hwc_events_parse_for(chip, text, &list));
    if (list.items[0].error)
        fail_msg("%s on %s: %s", text, chip_name, list.items[0].error->message);
    uint64_t config = list.items[0].encodings[0].config;
    hwc_events_free(&list);
    hwc_chip_free(chip);
    return config;
}

TEST(our_codes_agree_with_its_own)
{
    static const char *const pairs[][3] = {
#ifdef __x86_64__
        {"zen2", "fp-ops", "RETIRED_SSE_AVX_FLOPS:ANY"},
        {"zen2", "taken-branches", "RETIRED_TAKEN_BRANCH_INSTRUCTIONS"},
        {"zen3", "loads", "LS_DISPATCH:LD_DISPATCH:LD_ST_DISPATCH"},
        {"zen3", "l1i-cache-misses", "REQUESTS_TO_L2_GROUP1:CACHEABLE_IC_READ"},
        {"skylake", "conditional-branches", "BR_INST_RETIRED:CONDITIONAL"},
        {"skylake", "slots-frontend", "IDQ_UOPS_NOT_DELIVERED:CORE"},
        {"cascadelake", "fp-512-single", "FP_ARITH:512B_PACKED_SINGLE"},
        {"icelakex", "conditional-branches", "BR_INST_RETIRED:COND"},
        {"icelakex", "dtlb-store-walks", "DTLB_STORE_MISSES:WALK_COMPLETED"},
        {"icelakex", "l2-cache-misses", "icx::L2_RQSTS:ALL_DEMAND_MISS"},
#else
        {"n1", "dtlb-walks", "DTLB_WALK"},
        {"n1", "l2-cache-misses", "L2D_CACHE_REFILL"},
        {"n1", "loads", "LD_SPEC"},
#endif
    };
    for (size_t i = 0; i < HWC_LENGTH(pairs); i++)
        assert_int_equal(config_on(pairs[i][0], pairs[i][1]), config_on(pairs[i][0], pairs[i][2]));
}

TEST(an_uncore_that_is_not_here_has_its_names)
{
#ifndef __x86_64__
    skip_because("libpfm4 has x86 tables only on x86");
#endif
    assert_int_equal(config_on("nehalem-uncore", "UNC_QHL_REQUESTS:IOH_READS:c=1"), 0x1000120);
}

TEST(a_part_of_the_slots_is_never_all_of_them)
{
#ifndef __x86_64__
    skip_because("libpfm4 has x86 tables only on x86");
#endif
    struct hwc_chip *chip;
    struct hwc_event_list list;
    assert_null(hwc_chip_load("sapphirerapids", &chip));
    assert_null(hwc_events_parse_for(chip, "topdown:bad_spec_slots", &list));
    assert_true(list.items[0].error || list.items[0].encodings[0].config == 0x04a4);
    hwc_events_free(&list);
    hwc_chip_free(chip);
    assert_int_equal(config_on("icelake", "TOPDOWN:SLOTS"), 0x400);
}

int main(void)
{
    const struct CMUnitTest forced[] = {
        cmocka_unit_test(names_masks_and_attributes_are_encoded),
        cmocka_unit_test(nothing_is_dropped_in_silence),
        cmocka_unit_test(faults_are_explained),
    };
    const struct CMUnitTest inactive[] = {
        cmocka_unit_test(its_spellings_of_generic_events_are_generic),
        cmocka_unit_test(the_real_cpus_tables_are_not_used_for_a_replayed_one),
        cmocka_unit_test(our_codes_agree_with_its_own),
        cmocka_unit_test(an_uncore_that_is_not_here_has_its_names),
        cmocka_unit_test(a_part_of_the_slots_is_never_all_of_them),
    };
    if (getenv("LIBPFM_FORCE_PMU"))
        return cmocka_run_group_tests(forced, NULL, NULL);
    setenv("LIBPFM_ENCODE_INACTIVE", "1", true);
    return cmocka_run_group_tests(inactive, NULL, NULL);
}
