cat > library.c <<'END'
__attribute__((symver("answer@OLD"))) int old_answer(void) { return 1; }
__attribute__((symver("answer@@NEW"))) int new_answer(void) { return 2; }
END
echo 'OLD { global: answer; local: *; }; NEW { global: answer; } OLD;' > versions.map
cat > main.c <<'END'
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
int answer(void);
int main(void)
{
    int (*old)(void) = dlvsym(RTLD_DEFAULT, "answer", "OLD");
    printf("%d %d\n", old(), answer());
}
END
$CC -shared -fPIC library.c -Wl,--version-script=versions.map -o libanswer.so
$CC main.c ./libanswer.so -o main
prints '1 2' ./main
