// gcc keeps these values in preserved registers, and its cleanup runs when the thread is unwound.
#include <pthread.h>
#include <stdio.h>

struct values { long a, b, c, d, e, f, g, h, i, j; double w, x, y, z; };

volatile long integers[10] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10};
volatile double floats[4] = {0.5, 1.5, 2.5, 3.5};

long busy(int depth);

static inline __attribute__((always_inline)) void report(struct values *v) {
    printf("%ld %ld %ld %ld %ld %ld %ld %ld %ld %ld %g %g %g %g\n", v->a, v->b, v->c, v->d, v->e, v->f,
           v->g, v->h, v->i, v->j, v->w, v->x, v->y, v->z);
}

static void *run(void *unused) {
    struct values values __attribute__((cleanup(report))) = {
        integers[0], integers[1], integers[2], integers[3], integers[4], integers[5], integers[6],
        integers[7], integers[8], integers[9], floats[0],   floats[1],   floats[2],   floats[3],
    };
    busy(3);
    values.a = -1;
    return NULL;
}

int main(void) {
    pthread_t thread;
    return pthread_create(&thread, NULL, run, NULL) || pthread_join(thread, NULL);
}
