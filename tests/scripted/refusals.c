/* Every errno of perf_event_open, and machines with no PMU. */
#include "scripted/kernel.h"
#include "support/counting.h"
#include "support/machine.h"

#include <errno.h>

static int answer;

static int always(const struct perf_event_attr *attr, const struct perf_event_attr *leader)
{
    (void)attr, (void)leader;
    return answer;
}

TEST(each_errno_has_its_cause)
{
    static const struct {
        int errnum;
        const char *cause, *part;
    } cases[] = {
        {ENOENT, "unsupported", "no such event"},
        {EINVAL, "unsupported", "cpu/event=CODE/"},
        {ENODEV, "unsupported", "this CPU"},
        {EOPNOTSUPP, "unsupported", "this CPU"},
        {ENXIO, "unsupported", "extra register"},
        {EBUSY, "counter-taken", "stop that profiler"},
        {ENOSPC, "counter-taken", "in use"},
        {EACCES, "permission", "sudo"},
        {EPERM, "permission", "sudo"},
        {EMFILE, "fd-limit", "ulimit -n"},
        {ENOMEM, "no-memory", "out of memory"},
        {ENFILE, "system", "in system"},
        {E2BIG, "system", "perf_event_open failed"},
        {EINTR, "system", "perf_event_open failed"},
    };
    script_begin("amd-zen", (struct script){.counters = 4, .refuse = always});
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        answer = cases[i].errnum;
        assert_refused("task-clock,cycles", NULL, cases[i].cause, cases[i].part);
        assert_null(hwcount_open("cycles", NULL, NULL));
        assert_int_equal(errno, answer);
    }
}

TEST(no_pmu_names_the_hypervisor_and_its_switch)
{
    script_begin("vm-no-pmu", (struct script){.refuse = always});
    machine_write("/sys/class/dmi/id/sys_vendor", "Amazon EC2");
    answer = ENOENT;
    assert_refused("cycles", NULL, "no-pmu", "(Amazon EC2) has no PMU");
    assert_refused("cpu/event=0x3c/", NULL, "no-pmu", ".metal");
    /* Privilege would not help. */
    answer = EACCES;
    assert_refused("cycles:uk", NULL, "no-pmu", "Fix: ");
}

static int lacks_r2(const struct perf_event_attr *attr, const struct perf_event_attr *leader)
{
    (void)leader;
    return attr->config == 2 ? EINVAL : 0;
}

TEST(a_refused_event_leaves_its_group_counting)
{
    script_begin("amd-zen", (struct script){.counters = 4, .refuse = lacks_r2});
    struct meter meter = meter_open("{r2,r1,r3}", OPTIONS(.flags = HWCOUNT_ALLOW_MISSING));
    MEASURE(meter, script_run(1000));
    assert_contains(meter_value(&meter, 0).reason, "rejects that encoding");
    assert_int_equal(meter_count(&meter, 1), 1000 * script_rate(1));
    assert_int_equal(meter_count(&meter, 2), 1000 * script_rate(3));
    meter_close(&meter);
}

static int wants_all_modes(const struct perf_event_attr *attr, const struct perf_event_attr *leader)
{
    (void)leader;
    return attr->exclude_user || attr->exclude_kernel || attr->exclude_hv || attr->exclude_guest
               ? EINVAL
               : 0;
}

TEST(a_pmu_without_modes_counts_all_and_says_so)
{
    script_begin("intel-icelake", (struct script){.counters = 4, .refuse = wants_all_modes});
    struct meter meter = meter_open("msr/tsc/", NULL);
    assert_string_equal(hwcount_event(meter.set, 0)->mode, "all");
    meter_close(&meter);
    assert_refused("msr/tsc/u", NULL, "unsupported", "drop any modifiers");
    assert_refused("power/energy-pkg/", NULL, "unsupported", "can't follow a thread");
}

#ifdef __x86_64__
TEST(load_latency_is_not_counted_as_0)
{
    script_begin("intel-icelake", (struct script){.counters = 4});
    assert_refused("mem-loads", NULL, "unsupported", "sampled precisely");
    assert_refused("cpu/event=0xd0,umask=5,ldlat=4/", NULL, "unsupported", "would read 0");
    /* On Zen this is a plain event. */
    struct meter meter = meter_open("r100b", NULL);
    meter_close(&meter);
}

static int lack_precision(const struct perf_event_attr *attr, const struct perf_event_attr *leader)
{
    (void)leader;
    return attr->precise_ip ? EOPNOTSUPP : 0;
}

static void fail_if_called(const hwcount_sample *sample, void *context)
{
    (void)sample, (void)context;
    fail();
}

TEST(load_latency_is_sampled_precisely_or_not_at_all)
{
    script_begin("intel-icelake", (struct script){.counters = 4, .refuse = lack_precision});
    static const char *const spellings[] = {"mem-loads", "mem-loads:P", "mem-loads:p"};
    for (size_t i = 0; i < sizeof spellings / sizeof *spellings; i++) {
        hwcount_error *error;
        assert_null(
            hwcount_sampler_open(spellings[i], 1000003, fail_if_called, NULL, NULL, &error));
        assert_contains(hwcount_error_message(error), "only for precise samples");
        hwcount_error_free(error);
    }
}
#endif

int main(void)
{
    need_events("task-clock");
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_errno_has_its_cause),
        cmocka_unit_test(no_pmu_names_the_hypervisor_and_its_switch),
        cmocka_unit_test(a_refused_event_leaves_its_group_counting),
        cmocka_unit_test(a_pmu_without_modes_counts_all_and_says_so),
#ifdef __x86_64__
        cmocka_unit_test(load_latency_is_not_counted_as_0),
        cmocka_unit_test(load_latency_is_sampled_precisely_or_not_at_all),
#endif
    };
    return cmocka_run_group_tests(tests, NULL, script_end);
}
