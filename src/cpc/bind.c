/* Which thread has which binding. */
#include "base/compiler.h"
#include "base/thread_end.h"
#include "cpc/binding.h"

#include <dlfcn.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

static HWC_THREAD_LOCAL struct binding *own;

/* A handler of SIGEMT expects its set to be bound, so the signals end first. */
static void release(struct binding **home)
{
    struct binding *binding = *home;
    if (binding)
        binding->running = false;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    *home = NULL;
    binding_free(binding);
}

static void release_own(void *unused)
{
    (void)unused;
    release(&own);
}

static struct binding *own_binding(void)
{
    return own && own->process == getpid() ? own : NULL;
}

static bool is_cpu_bound(void)
{
    return own_binding() && own->is_for_cpu;
}

static int result_of(int negative_errno)
{
    return negative_errno < 0 ? cpc_fail_quietly(-negative_errno) : 0;
}

/* Takes `binding`, which may be NULL for want of memory, and puts it in place of any at `home`. */
static int open_into(struct binding **home, const cpc_t *cpc, const char *function,
                     struct binding *binding, hwcount_options options)
{
    release(home);
    if (!binding)
        return cpc_fail_quietly(ENOMEM);
    hwcount_error *error;
    /* Its first overflow may come before it is fully open. */
    *home = binding;
    if (binding_open(binding, options, &error))
        return 0;
    release(home);
    if (error)
        return cpc_fail_with(cpc, function, error);
    return cpc_fail(cpc, function, CPC_RESOURCE_UNAVAIL, EINVAL,
                    "the requests don't fit the free counters at once\n");
}

static int open_own(const cpc_t *cpc, const char *function, struct binding *binding,
                    hwcount_options options)
{
    static struct hwc_thread_end thread_end = {release_own};
    if (!hwc_thread_end_watch(&thread_end)) {
        binding_free(binding);
        binding = NULL;
    }
    return open_into(&own, cpc, function, binding, options);
}

static int check_binding(const cpc_t *cpc, const char *function, const cpc_set_t *set, uint_t flags,
                         bool is_busy, bool can_notify)
{
    if (!set || !set->length || flags)
        return cpc_fail(cpc, function, CPC_REQ_INVALID_FLAGS, EINVAL,
                        "the set is empty, or the flags are unknown\n");
    if (is_busy)
        return cpc_fail(cpc, function, CPC_RESOURCE_UNAVAIL, EAGAIN,
                        "this thread has bound a set to a CPU\n");
    if (set->notifies && !can_notify)
        return cpc_fail(cpc, function, CPC_REQ_INVALID_FLAGS, ENOTSUP,
                        "only cpc_bind_curlwp can notify of overflow\n");
    return 0;
}

int cpc_bind_curlwp(cpc_t *cpc, cpc_set_t *set, uint_t flags)
{
    if (check_binding(cpc, __func__, set, flags & ~(uint_t)CPC_BIND_LWP_INHERIT, is_cpu_bound(),
                      true) < 0)
        return -1;
    struct binding *binding = binding_of_set(set);
    if (binding)
        binding->inherited_by_threads = flags;
    return open_own(cpc, __func__, binding, (hwcount_options){0});
}

int cpc_bind_cpu(cpc_t *cpc, processorid_t cpu, cpc_set_t *set, uint_t flags)
{
    if (check_binding(cpc, __func__, set, flags, is_cpu_bound(), false) < 0)
        return -1;
    cpu_set_t former, only;
    CPU_ZERO(&only);
    CPU_SET((size_t)cpu, &only);
    if (sched_getaffinity(0, sizeof former, &former) < 0 ||
        sched_setaffinity(0, sizeof only, &only) < 0)
        return cpc_fail(cpc, __func__, CPC_PBIND_FAILED,
                        cpu >= 0 && cpu < sysconf(_SC_NPROCESSORS_CONF) ? ENOSYS : EINVAL,
                        "CPU %d is offline, or not there for this thread\n", cpu);

    char list[16];
    snprintf(list, sizeof list, "%d", cpu);
    int result = open_own(cpc, __func__, binding_of_set(set),
                          (hwcount_options){.target = HWCOUNT_CPUS, .cpus = list});
    int errnum = errno;
    if (result == 0) {
        own->is_for_cpu = true;
        own->former_cpus = former;
        return 0;
    }
    sched_setaffinity(0, sizeof former, &former);
    return cpc_fail_quietly(errnum);
}

int cpc_bind_pctx(cpc_t *cpc, pctx_t *process, unsigned int thread, cpc_set_t *set, uint_t flags)
{
    if (!process)
        return cpc_fail_quietly(EINVAL);
    if (check_binding(cpc, __func__, set, flags, false, false) < 0)
        return -1;
    pid_t id = thread == 1 ? process->process : (pid_t)thread;
    if (syscall(SYS_tgkill, process->process, id, 0) < 0 && errno != EPERM)
        return cpc_fail(cpc, __func__, CPC_RESOURCE_UNAVAIL, ESRCH, "process %d has no thread %u\n",
                        process->process, thread);
    return open_into(&set->foreign, cpc, __func__, binding_of_set(set),
                     (hwcount_options){.id = id});
}

static bool is_own(const cpc_set_t *set)
{
    return set && own && own->set_serial == set->serial;
}

bool cpc_is_bound(const cpc_set_t *set)
{
    return (own_binding() && is_own(set)) || set->foreign;
}

bool cpc_release(cpc_set_t *set)
{
    struct binding **home = is_own(set) ? &own : &set->foreign;
    bool was_bound = *home;
    release(home);
    return was_bound;
}

int cpc_unbind(cpc_t *cpc, cpc_set_t *set)
{
    (void)cpc;
    return set && cpc_release(set) ? 0 : cpc_fail_quietly(EINVAL);
}

static int sample(const cpc_set_t *set, cpc_buf_t *buffer)
{
    struct binding *binding = is_own(set) ? own : set ? set->foreign : NULL;
    if (!binding || !buffer || buffer->set_serial != set->serial ||
        buffer->length < binding->length)
        return cpc_fail_quietly(EINVAL);
    return result_of(binding_sample(binding, buffer));
}

/* On Solaris this is one system call, so no handler restarts or rebinds the set halfway. */
int cpc_set_sample(cpc_t *cpc, cpc_set_t *set, cpc_buf_t *buffer)
{
    (void)cpc;
    if (!set || !set->notifies)
        return sample(set, buffer);
    sigset_t overflow, usual;
    sigemptyset(&overflow);
    sigaddset(&overflow, SIGEMT);
    pthread_sigmask(SIG_BLOCK, &overflow, &usual);
    int result = sample(set, buffer);
    pthread_sigmask(SIG_SETMASK, &usual, NULL);
    return result;
}

static int enable_own(bool on)
{
    struct binding *binding = own_binding();
    return binding && binding->running != on ? result_of(binding_enable(binding, on))
                                             : cpc_fail_quietly(EINVAL);
}

int cpc_enable(cpc_t *cpc)
{
    (void)cpc;
    return enable_own(true);
}

int cpc_disable(cpc_t *cpc)
{
    (void)cpc;
    return enable_own(false);
}

int cpc_request_preset(cpc_t *cpc, int index, uint64_t preset)
{
    (void)cpc;
    struct binding *binding = own_binding();
    if (!binding || (size_t)index >= binding->length)
        return cpc_fail_quietly(EINVAL);
    binding->counters[index].preset = preset;
    return 0;
}

int cpc_set_restart(cpc_t *cpc, cpc_set_t *set)
{
    (void)cpc;
    return own_binding() && is_own(set) ? result_of(binding_restart(own))
                                        : cpc_fail_quietly(EINVAL);
}

/* Linux's own inheritance adds a new thread's counts to its parent's, where Solaris gives the
 * thread a set of its own. To do that we must be there when it starts, so we stand in for
 * pthread_create. */

struct heir {
    void *(*start)(void *);
    void *argument;
    struct binding *binding;
};

static void *start_heir(void *context)
{
    struct heir heir = *(struct heir *)context;
    free(context);
    if (open_own(&(cpc_t){0}, "pthread_create", heir.binding, (hwcount_options){0}) == 0)
        binding_greet_heir(own, (void *)heir.start);
    return heir.start(heir.argument);
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's are reserved */
CPC_API int pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                           void *(*start)(void *), void *argument)
{
    __typeof__(pthread_create) *create = dlsym(RTLD_NEXT, "pthread_create");
    if (!own_binding() || !own->inherited_by_threads)
        return create(thread, attributes, start, argument);

    struct heir *heir = malloc(sizeof *heir);
    struct binding *binding = binding_like(own);
    if (heir)
        *heir = (struct heir){start, argument, binding};
    int result = heir && binding ? create(thread, attributes, start_heir, heir) : EAGAIN;
    if (result != 0) {
        binding_free(binding);
        free(heir);
    }
    return result;
}
