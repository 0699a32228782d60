export TMPDIR=$PWD
mkdir bin
echo '#define GREETING "hello"' >bin/greeting.h
cat >bin/greet <<END
#!/usr/bin/env -S $CC -run -lm
#include <math.h>
#include <stdio.h>
#include "greeting.h"
int main(int argc, char **argv)
{
    printf("%s %s %s %g %d %c\n", GREETING, argv[0], argv[1], cbrt(argc * 9), __LINE__, getchar());
    return 7;
}
END
chmod +x bin/greet
status=0
printed=$(bin/greet -o @bin/greeting.h <<<x) || status=$?
same "$printed $status" 'hello bin/greet -o 3 7 x 7'

echo 'int main(void) { return VALUE - 3; }' >value.c
$CC '-run -DVALUE=3' value.c
fails 'VALUE' $CC -run value.c
fails "missing FILE after '-run'" $CC -run
fails 'another processor' $CC --target=powerpc-linux-gnu -run value.c
files bin value.c
