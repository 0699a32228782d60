# targets: powerpc
# GNU ld comes first and lld second; both make the secure PLT, whose table is data and not code.
cat >library.c <<'END'
#include <stdio.h>
__thread int calls;
int twice(int x) { calls++; return printf("%.1f ", 2.0 * x); }
END
cat >main.c <<'END'
#include <stdio.h>
extern __thread int calls;
static __thread long long own = 1LL << 40;
int twice(int);
int main(void) { twice(2); fprintf(stdout, "%d %lld\n", calls, own / 3); return 0; }
END
mkdir gnu llvm
ln -s "$(command -v powerpc-linux-gnu-ld)" gnu/
ln -s "$(command -v ld.lld-19)" llvm/ld.lld

for linkers in "$PWD/gnu" "$PWD/llvm"; do
    PATH=$linkers $CC -fPIC -shared library.c -o libtwice.so
    for model in '-fPIE -pie' '-fno-pic -no-pie'; do
        PATH=$linkers $CC $model main.c -L. -ltwice -Wl,-rpath,"$PWD"
        prints '4.0 1 366503875925' $RUN ./a.out
        shows PPC_GOT readelf --dynamic a.out
        lacks 'RWE|TEXTREL' readelf --wide --segments --dynamic a.out libtwice.so
    done
done
shows 'Linker: .*LLD' readelf -p .comment a.out

fails 'install the package binutils-powerpc-linux-gnu or lld' env PATH= $CC main.c library.c
