/* Spends its time at the end of a known stack: the first argument says which. */
#include <dlfcn.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define APART __attribute__((noinline))
/* After a call, keeps it from becoming a jump. */
#define STAY() __asm__ volatile("" ::: "memory")

void leaf(void), descend(long depth), handler(int signal), interrupted(void), ask_time(void);
void realigned(size_t size), compile(void);

APART void leaf(void)
{
    for (long i = 0; i < 100000000; i++)
        STAY();
}

/* NOLINTNEXTLINE(misc-no-recursion) */
APART void descend(long depth)
{
    char room[200];
    __asm__ volatile("" : : "r"(room) : "memory");
    if (depth > 1)
        descend(depth - 1);
    else
        leaf();
    STAY();
}

APART void handler(int signal)
{
    (void)signal;
    leaf();
    STAY();
}

APART void interrupted(void)
{
    signal(SIGUSR1, handler);
    raise(SIGUSR1);
    STAY();
}

APART void ask_time(void)
{
    struct timespec now;
    for (int i = 0; i < 2000000; i++)
        clock_gettime(CLOCK_MONOTONIC, &now);
}

/* For such a frame, gcc on x86-64 writes DWARF expressions. */
APART void realigned(size_t size)
{
    _Alignas(128) char fixed[128];
    __asm__ volatile("" : : "r"(fixed), "r"(__builtin_alloca(size)) : "memory");
    leaf();
    STAY();
}

/* Runs a copy of `leaf`, and names it as it exits. */
APART void compile(void)
{
    enum { SIZE = 64 };
    char *code =
        mmap(NULL, SIZE, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    memcpy(code, (const void *)leaf, SIZE);
    __builtin___clear_cache(code, code + SIZE);
    for (int i = 0; i < 10; i++)
        ((void (*)(void))code)();
    char path[32];
    snprintf(path, sizeof path, "/tmp/perf-%d.map", getpid());
    FILE *map = fopen(path, "w");
    fprintf(map, "%p %x compiled\n", (void *)code, SIZE);
    fclose(map);
}

int main(int argc, char **argv)
{
    const char *way = argc > 1 ? argv[1] : "", *detail = argv[argc - 1];
    if (strcmp(way, "descend") == 0)
        descend(strtol(detail, NULL, 10));
    else if (strcmp(way, "signal") == 0)
        interrupted();
    else if (strcmp(way, "time") == 0)
        ask_time();
    else if (strcmp(way, "realign") == 0)
        realigned(strlen(way));
    else if (strcmp(way, "load") == 0)
        ((void (*)(long))dlsym(dlopen(detail, RTLD_NOW), "work"))(1000000);
    else if (strcmp(way, "compile") == 0)
        compile();
    else if (fork() == 0)
        leaf();
    wait(NULL);
    return 0;
}
