// The thread-locals of a library that is loaded late are allocated when they are first used.
#include <assert.h>
#include <dlfcn.h>
#include <stdio.h>

int main(void) {
    void *library = dlopen("./libours.so", RTLD_LAZY);
    assert(library);
    double (*mix)(int, double, long, double) = dlsym(library, "mix");
    assert(mix(2, 0.5, 100, 0.25) == 145.75);
    puts("ok");
}
