/* A thread's stack lies above a guard page, below which is memory that a large frame would land in.
   The program exits with 0 from the fault at the guard, and with 1 if the frame has jumped over it. */
#include <alloca.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { PART = 256 << 10, FRAME = PART + PART / 2 };
static char *guard;
static volatile int size = FRAME;

__attribute__((noinline)) static void use(volatile char *bytes) { bytes[0] = 1; }
__attribute__((noinline)) static void fixed(void) { char bytes[FRAME]; use(bytes); }
__attribute__((noinline)) static void aligned(void) { _Alignas(256) char bytes[FRAME]; use(bytes); }
__attribute__((noinline)) static void variable(void) { char bytes[size]; use(bytes); }
__attribute__((noinline)) static void allocated(void) { use(alloca(size)); }
static void (*const shapes[])(void) = {fixed, aligned, variable, allocated};

static void on_fault(int signal, siginfo_t *fault, void *context)
{
    _exit((size_t)((char *)fault->si_addr - guard) < getpagesize() ? 0 : 2);
}

static void *overflow(void *shape)
{
    static char spare[1 << 16];
    sigaltstack(&(stack_t){.ss_sp = spare, .ss_size = sizeof spare}, NULL);
    shapes[atoi(shape)]();
    return NULL;
}

int main(int argc, char **argv)
{
    for (int shape = 0; shape < 4; shape++)
        shapes[shape]();
    char *memory = mmap(NULL, 3 * PART, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    guard = memory + 2 * PART - getpagesize();
    mprotect(guard, getpagesize(), PROT_NONE);
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK}, NULL);

    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setstack(&attributes, memory + 2 * PART, PART);
    pthread_create(&thread, &attributes, overflow, argv[1]);
    pthread_join(thread, NULL);
    return 1;
}
