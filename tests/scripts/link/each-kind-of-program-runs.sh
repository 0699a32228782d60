cat >main.c <<'END'
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
static _Thread_local int own = 1;
static int constructed;
__attribute__((constructor)) static void construct(void) { constructed = 5; }
static void *work(void *unused) { own = 9; pthread_exit(&constructed); }
static void report(void) { printf("%d %d\n", own, constructed); }
int main(void)
{
    pthread_t thread;
    void *result;
    pthread_create(&thread, NULL, work, NULL);
    pthread_join(thread, &result);
    ++*(int *)result;
    return atexit(report);
}
END
build() {
    $CC -pthread main.c -o program "$@"
    prints '1 6' ./program
    shows 'GNU_STACK .* RW  ' readelf -lW program
}
build
shows 'DYN' readelf -h program
build -fno-pie -no-pie
shows 'EXEC' readelf -h program
build -static
lacks 'INTERP|DYNAMIC' readelf -l program
build -static-pie
lacks 'INTERP' readelf -l program
shows 'DYN' readelf -h program
build -s -ffunction-sections -Wl,--gc-sections
lacks 'symtab' readelf -S program
build -fuse-ld=bfd -Wl,-Map=map
shows 'main' cat map
