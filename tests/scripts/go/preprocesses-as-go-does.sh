mkdir 'my headers'
echo '#define SIZE 8' >'my headers/sizes.h'
cat >clean.s <<'END'
#include "sizes.h"
#define STEP(r) ADDQ $SIZE, r \ // the backslash comes first
	SUBQ $1, r
#ifdef FAST
#undef SIZE
#define SIZE FAST
#else
#ifndef GOARCH_amd64
can't be reached
#endif
#endif
TEXT ·f(SB), $0
	STEP(AX); RET
END
go_asm="$CC -x go-asm"
prints $'TEXT ·f(SB), $0\nADDQ $ 8 , AX\nSUBQ $1, AX ; RET' $go_asm -I 'my headers' -E clean.s
shows 'ADDQ \$ 16' $go_asm -I 'my headers' -DFAST=16 -E clean.s
prints 'clean.o: clean.s my\ headers/sizes.h' $go_asm -I 'my headers' -M clean.s
$go_asm -I 'my headers' -c clean.s
shows ' T main.f$' nm clean.o

# A byte order mark, CRLF, a Latin-1 comment and no last newline.
{ printf '\xef\xbb\xbf// caf\xe9\r\n' && sed 's/$/\r/' clean.s | head -c -2; } >'as saved.s'
$go_asm -I 'my headers' -c 'as saved.s' -o saved.o
cmp clean.o saved.o

refuses() {
    printf "$2" >bad.s
    fails "$1" $go_asm -c bad.s
    test ! -e bad.o
}
refuses 'bad.s:1:6: error: this name is not in UTF-8' 'TEXT \xb7f(SB), $0\n'
refuses 'bad.s:1:10: .*textflag.h.*go env GOROOT' '#include "textflag.h"\n'
refuses 'bad.s:1:.*nested more than 100 deep' '#include "bad.s"\n'
refuses 'bad.s:2:1: .*nested more than 100 deep' '#define A A\nA\n'
refuses 'bad.s:2:1: .*takes 2 arguments, not 1' '#define A(x, y)\nA(1)\n'
refuses 'bad.s:2:1: .*do not end on its line' '#define A(x)\nA(1\n)\n'
refuses "bad.s:2:9: .*'A' is already defined" '#define A\n#define A\n'
refuses 'bad.s:1:1: .*no #endif' '#ifdef A\n'
refuses "bad.s:1:2: .*no directive 'if'" '#if 1\n#endif\n'
refuses 'bad.s:1:1: .*comment has no end' '/* open\n'
refuses 'bad.s:2:1: .*add more than 8388608 tokens' \
    "#define A(x) $(printf 'x %.0s' {1..3000})\nA($(printf '1 %.0s' {1..3000}))\n"
fails 'only for x86-64' $go_asm --target=aarch64-linux-gnu -c clean.s
fails "-fgo-package=.*a Go package" $go_asm -fgo-package= -c clean.s
