/* The first file of each program. Macros choose what it uses of the linker and the C library. */
int printf(const char *, ...);

#ifdef REGISTRY
extern long __start_registry[], __stop_registry[];
__attribute__((used, section("registry"))) static long entry = -1;
#endif

#ifdef EDGES
extern char __executable_start[], __ehdr_start[], __data_start[], edata[], _edata[], __bss_start[];
_Alignas(64) static char filled[3] = {1}, empty[3];
static int lies_in(void *volatile at, char *low, char *high) { return low <= (char *)at && (char *)at < high; }
#endif

#ifdef LIBRARY
int pthread_create(unsigned long *, void *, void *(*)(void *), void *), pthread_join(unsigned long, void **);
int atexit(void (*)(void));
double cos(double);
static _Thread_local _Alignas(32) long own[5] = {11};
static void *work(void *unused) { return (void *)own[0]++; }
static void leave(void) { printf("exit %ld\n", own[0]); }
#endif

int main(int count, char **arguments)
{
#ifdef REGISTRY
    for (long *volatile at = __start_registry; at < __stop_registry; at++)
        printf("entry %ld\n", *at);
#endif
#ifdef EDGES
    printf("code %d %d\n", lies_in(main, __executable_start, edata), lies_in(main, __ehdr_start, __data_start));
    printf("data %d %d\n", lies_in(filled, __data_start, edata), lies_in(filled, __data_start, __bss_start));
    printf("zeros %d %d\n", lies_in(empty, __data_start, __bss_start), lies_in(empty, __data_start, _edata));
#endif
#ifdef LIBRARY
    unsigned long thread;
    void *result;
    own[0]++;
    pthread_create(&thread, 0, work, 0);
    pthread_join(thread, &result);
    printf("thread %ld, cosine %.3f\n", (long)result, cos(count));
    atexit(leave);
#endif
    return 0;
}
