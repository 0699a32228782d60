// flags: -pthread
#include <pthread.h>
#include "check.h"

enum { THREADS = 4, ROUNDS = 20000 };

static _Atomic int added;
static _Atomic unsigned char wrapped;
static _Atomic float floating;
static _Atomic unsigned flipped;
static char *_Atomic pointer;
static long synced, locked;
static char lock;

static void *work(void *unused)
{
    for (int i = 0; i < ROUNDS; i++) {
        added += 2;
        added--;
        wrapped++;
        floating += 1;
        flipped ^= i;
        pointer++;
        __sync_fetch_and_sub(&synced, 1);
        if (i % 100 == 0) {
            while (__atomic_test_and_set(&lock, __ATOMIC_ACQUIRE))
                sched_yield();
            locked++;
            __atomic_clear(&lock, __ATOMIC_RELEASE);
        }
    }
    return unused;
}

int main(void)
{
    static char bytes[THREADS * ROUNDS];
    pthread_t threads[THREADS];
    pointer = bytes;
    for (int i = 0; i < THREADS; i++)
        CHECK_EQ(pthread_create(&threads[i], 0, work, 0), 0);
    for (int i = 0; i < THREADS; i++)
        CHECK_EQ(pthread_join(threads[i], 0), 0);
    CHECK_EQ(added, THREADS * ROUNDS);
    CHECK_EQ(wrapped, THREADS * ROUNDS % 256);
    CHECK_DOUBLE(floating, THREADS * ROUNDS);
    CHECK_EQ(flipped, 0);
    CHECK_EQ(pointer - bytes, THREADS * ROUNDS);
    CHECK_EQ(synced, -THREADS * ROUNDS);
    CHECK_EQ(locked, THREADS * ROUNDS / 100);
}
