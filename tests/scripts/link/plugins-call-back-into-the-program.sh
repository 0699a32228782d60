echo 'int service(int); int plug(void) { return service(4); }' >plugin.c
cat >host.c <<'END'
#include <dlfcn.h>
int service(int value) { return value * 2; }
int main(void)
{
    void *plugin = dlopen("./plugin.so", RTLD_NOW);
    return plugin ? ((int (*)(void))dlsym(plugin, "plug"))() != 8 : 1;
}
END
$CC -shared -fPIC plugin.c -o plugin.so
fails 'service' $CC -shared -fPIC plugin.c -Wl,--no-undefined -o strict.so
$CC host.c -rdynamic -o open
./open
$CC host.c -o closed
fails '' ./closed
