#include "common/tracer.h"

#include "common/fail.h"

#include <errno.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/wait.h>

void tracer_attach(const struct child *child, const char *option, const char *alternative)
{
    long options =
        PTRACE_O_TRACECLONE | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK | PTRACE_O_TRACEEXEC;
    if (ptrace(PTRACE_SEIZE, child->pid, NULL, options) < 0)
        fail("%s needs ptrace to meet a command's new threads: %s. Fix: allow ptrace "
             "(kernel.yama.ptrace_scope=1), or %s",
             option, strerror(errno), alternative);
}

static void resume(pid_t thread, const struct tracer_calls *calls)
{
    /* Not wait4, whose rusage has the kernel add up all the threads of the process each time. */
    siginfo_t stop = {0};
    if (waitid(P_PID, (id_t)thread, &stop, WSTOPPED | WNOHANG | __WALL) < 0 || !stop.si_pid)
        return;
    int event = stop.si_status >> 8;
    long signal = stop.si_status & 0xff;
    unsigned long id;
    if (event == PTRACE_EVENT_EXEC && ptrace(PTRACE_GETEVENTMSG, thread, NULL, &id) == 0)
        calls->executed(calls->context, (pid_t)id, thread);
    else if (event == PTRACE_EVENT_VFORK && calls->vforked &&
             ptrace(PTRACE_GETEVENTMSG, thread, NULL, &id) == 0)
        calls->vforked(calls->context, (pid_t)id);
    else if (event == PTRACE_EVENT_STOP)
        calls->seen(calls->context, thread);

    /* A thread that job control stopped stays so, and a signal goes on to its receiver. */
    if (event == PTRACE_EVENT_STOP && signal != SIGTRAP)
        ptrace(PTRACE_LISTEN, thread, NULL, NULL);
    else
        ptrace(PTRACE_CONT, thread, NULL, event ? 0 : signal);
}

bool tracer_poll(struct child *child, const struct tracer_calls *calls)
{
    siginfo_t news = {0};
    if (waitid(P_ALL, 0, &news, WEXITED | WNOHANG | WNOWAIT | __WALL) < 0 || !news.si_pid)
        return false;
    if (news.si_code == CLD_TRAPPED) {
        resume(news.si_pid, calls);
        return true;
    }
    calls->ended(calls->context, news.si_pid);
    if (news.si_pid == child->pid)
        child_poll(child);
    else
        waitpid(news.si_pid, NULL, WNOHANG | __WALL);
    return true;
}
