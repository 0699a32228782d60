# A library's exit handlers run when it is unloaded, and -L and -l find it.
cat >part.c <<'END'
#include <stdio.h>
#include <stdlib.h>
static void farewell(void) { puts("library"); }
void enrol(void) { atexit(farewell); }
END
cat >loader.c <<'END'
#include <dlfcn.h>
#include <stdio.h>
int main(void)
{
    void *library = dlopen("./libpart.so", RTLD_NOW);
    ((void (*)(void))dlsym(library, "enrol"))();
    dlclose(library);
    puts("program");
}
END
$CC -shared -fPIC part.c -o libpart.so
$CC loader.c -ldl -o loader
prints $'library\nprogram' ./loader

echo 'void enrol(void); int main(void) { enrol(); }' >user.c
$CC user.c -L. -lpart -Wl,-rpath,. -o user
prints library ./user
fails 'enrol' $CC user.c -o unlinked
test ! -e unlinked
