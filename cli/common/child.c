#include "common/child.h"

#include "common/fail.h"
#include "os/process.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* Shared with the child until it execs. */
struct child_notes {
    struct rusage before_exec;
    int exec_errno;
};

static struct {
    sigset_t mask;
    struct sigaction on_child;
    struct rlimit descriptors;
} original;

static sigset_t awaited;

/* A child's first `count` descriptors are to be copies of `null`. */
static struct {
    int null, count;
} detached;

void prepare_to_supervise(void)
{
    static const int signals[] = {SIGCHLD, SIGINT,  SIGTERM, SIGQUIT,
                                  SIGHUP,  SIGUSR1, SIGUSR2, SIGALRM};
    sigemptyset(&awaited);
    for (size_t i = 0; i < LENGTH(signals); i++)
        sigaddset(&awaited, signals[i]);
    struct sigaction on_hangup;
    if (sigaction(SIGHUP, NULL, &on_hangup) == 0 && on_hangup.sa_handler == SIG_IGN)
        sigdelset(&awaited, SIGHUP);

    /* With these two blocked, a failed write is an error that we can report. */
    sigset_t blocked = awaited;
    sigaddset(&blocked, SIGPIPE);
    sigaddset(&blocked, SIGXFSZ);
    sigprocmask(SIG_BLOCK, &blocked, &original.mask);
    /* While SIGCHLD is ignored, children vanish without a status. */
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &original.on_child);

    getrlimit(RLIMIT_NOFILE, &original.descriptors);
    rlim_t most = original.descriptors.rlim_max;
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){most, most});
}

uint64_t timeval_ns(struct timeval time)
{
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_usec * 1000;
}

uint64_t monotonic_ns(void)
{
    return hwc_clock_ns(CLOCK_MONOTONIC);
}

/* Waits for SIGCHLD or a signal from outside, and gives its number; 0 at the deadline. */
static int await_signal(uint64_t deadline_ns, siginfo_t *info)
{
    for (;;) {
        uint64_t now = monotonic_ns(), left = deadline_ns > now ? deadline_ns - now : 0;
        struct timespec timeout = {(time_t)(left / 1000000000), (long)(left % 1000000000)};
        int signal = sigtimedwait(&awaited, info, deadline_ns == NO_DEADLINE ? NULL : &timeout);
        if (signal > 0 || errno != EINTR)
            return signal > 0 ? signal : 0;
    }
}

static bool signal_interrupts(int signal)
{
    return signal == SIGINT || signal == SIGTERM || signal == SIGQUIT || signal == SIGHUP ||
           signal == SIGALRM;
}

void children_detach_streams(bool silent)
{
    detached.null = open("/dev/null", O_RDWR | O_CLOEXEC);
    if (detached.null < 0)
        fail("cannot open /dev/null: %s", strerror(errno));
    detached.count = 1 + (silent ? STDERR_FILENO : STDIN_FILENO);
}

static _Noreturn void become(char *const *command, int gate, struct child_notes *notes)
{
    for (int fd = 0; fd < detached.count; fd++)
        dup2(detached.null, fd);
    sigaction(SIGCHLD, &original.on_child, NULL);
    setrlimit(RLIMIT_NOFILE, &original.descriptors);
    char go;
    if (TEMP_FAILURE_RETRY(read(gate, &go, 1)) != 1)
        _exit(EXIT_OWN_FAILURE);
    sigprocmask(SIG_SETMASK, &original.mask, NULL);
    getrusage(RUSAGE_SELF, &notes->before_exec);
    execvp(command[0], command);
    notes->exec_errno = errno;
    _exit(errno == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN);
}

void *allocate_unforked(size_t size)
{
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return must_have(memory == MAP_FAILED || madvise(memory, size, MADV_DONTFORK) < 0 ? NULL
                                                                                      : memory);
}

void child_prepare(struct child *child, char *const *command)
{
    int gate[2];
    struct child_notes *notes =
        mmap(NULL, sizeof *notes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    pid_t pid = notes == MAP_FAILED || pipe2(gate, O_CLOEXEC) < 0 ? -1 : fork();
    if (pid < 0)
        fail("cannot start a process for %s: %s", command[0], strerror(errno));
    if (pid == 0) {
        close(gate[1]);
        become(command, gate[0], notes);
    }
    close(gate[0]);
    *child = (struct child){.pid = pid, .gate = gate[1], .notes = notes};
}

void child_release(struct child *child)
{
    /* If the child has been killed, waiting for it tells. */
    if (write(child->gate, "", 1) < 0 && errno != EPIPE)
        fail("cannot start the command: %s", strerror(errno));
    close(child->gate);
}

/* A terminal signals a whole process group, except that it hangs up on its session leader alone. */
static bool is_for_our_group(const siginfo_t *info)
{
    return info->si_code == SI_KERNEL && (info->si_signo == SIGINT || info->si_signo == SIGQUIT ||
                                          (info->si_signo == SIGHUP && getsid(0) != getpid()));
}

/* Nothing tells whether `kill` was given us or our group, and twice is better than never. */
static void forward(const struct child *child, const siginfo_t *info)
{
    bool reached_child = is_for_our_group(info)
                             ? getpgid(child->pid) == getpgrp()
                             : info->si_code == SI_USER && info->si_pid == child->pid;
    if (!child->ended && !reached_child)
        kill(child->pid, info->si_signo);
}

void child_take_signal(const struct child *child, uint64_t deadline_ns, int *interruption)
{
    siginfo_t info;
    int signal = await_signal(deadline_ns, &info);
    if (!signal || signal == SIGCHLD)
        return;
    if (child->pid)
        forward(child, &info);
    /* A shell has its background jobs ignore the keyboard. With no child, we still must end. */
    struct sigaction action;
    sigaction(signal, NULL, &action);
    if (signal_interrupts(signal) && (!child->pid || action.sa_handler != SIG_IGN))
        *interruption = signal;
}

void child_poll(struct child *child)
{
    child->ended = wait4(child->pid, &child->wait_status, WNOHANG, &child->usage) == child->pid;
}

int child_finish(struct child *child)
{
    const struct rusage *before = &child->notes->before_exec;
    struct rusage *usage = &child->usage;
    usage->ru_minflt -= before->ru_minflt;
    usage->ru_majflt -= before->ru_majflt;
    usage->ru_nvcsw -= before->ru_nvcsw;
    usage->ru_nivcsw -= before->ru_nivcsw;
    timersub(&usage->ru_utime, &before->ru_utime, &usage->ru_utime);
    timersub(&usage->ru_stime, &before->ru_stime, &usage->ru_stime);

    int exec_errno = child->notes->exec_errno;
    munmap(child->notes, sizeof *child->notes);
    return exec_errno;
}

int child_exit_status(int wait_status)
{
    return WIFSIGNALED(wait_status) ? 128 + WTERMSIG(wait_status) : WEXITSTATUS(wait_status);
}
