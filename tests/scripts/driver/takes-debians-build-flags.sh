cat >overrun.c <<'END'
#include <stdio.h>
static void fill(volatile char *bytes, int count) { while (count--) *bytes++ = 'x'; }
int main(int argc, char **argv)
{
    char buffer[8];
    fill(buffer, argc == 1 ? 8 : 40);
    puts("filled");
}
END
eval "$(DEB_BUILD_MAINT_OPTIONS=hardening=+all dpkg-buildflags --export=sh)"
$CC $CPPFLAGS $CFLAGS -fstack-clash-protection -fcf-protection $LDFLAGS overrun.c -o overrun
prints filled ./overrun
shows 'stack smashing detected' bash -c '! ./overrun far'
shows 'BIND_NOW|Flags: NOW' readelf -d overrun
shows 'GNU_RELRO' readelf -l overrun
