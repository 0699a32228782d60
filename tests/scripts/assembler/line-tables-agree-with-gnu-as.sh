cat >lines.c <<'END'
#include <stdlib.h>
static inline int twice(int n)
{
    return atoi(getenv("N")) * n;
}

int main(int count, char **words)
{
    for (int i = 0; i < count; i++)
        if (twice(i) > 9)
            abort();
    return words == 0;
}
END
rows() {
    llvm-dwarfdump-19 --debug-line "$1" | grep '^0x' | sort
}
for version in 4 5; do
    gcc -O2 -gdwarf-$version -S lines.c
    gcc -c -gdwarf-$version lines.s -o theirs.o
    $CC -c lines.s -o ours.o
    shows ' 4 ' rows ours.o
    same "$(rows ours.o)" "$(rows theirs.o)"
    $CC ours.o -o program
    shows 'lines.c:8' addr2line -e program "$(nm program | sed -n 's/ T main//p')"
done
