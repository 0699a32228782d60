# targets: x86_64 aarch64 powerpc
# With -g, instructions map to the lines that GNU as gives them, under mapped paths.
printf '\tnop\n' >part.inc
printf '\n\n\tnop\n' >part.h
cat >plain.s <<'END'
	.macro	pair
	nop
	nop
	.endm
	.text
start:	nop
	.p2align 3
	nop; nop
	.include "part.inc"
	pair
	.section .text.cold, "ax"
	nop
	.data
	.long	1
END
printf '#define STEP nop\n\tSTEP\n#include "part.h"\n\tnop\n' >wrapped.S
rows() { readelf --debug-dump=decodedline "$1" | awk '$3 ~ /^0/ { print $1, $2, $3 }'; }
for source in plain.s wrapped.S; do
    for version in 3 5; do
        $CC -gdwarf-$version -c $source -o ours.o
        $GCC -gdwarf-$version -c $source -o theirs.o
        shows "^$source [246] 0\$" rows ours.o
        same "$(rows ours.o)" "$(rows theirs.o)"
        shows "Version: +$version\$" readelf --debug-dump=info ours.o
        shows 'No errors' llvm-dwarfdump-19 --verify ours.o
    done
    $CC -g -ffile-prefix-map="$PWD"=/src -c "$PWD/$source" -o ours.o
    shows "^/src/$source:[26]\$" "$TRIPLE-addr2line" -e ours.o 0
    lacks "$PWD" strings ours.o
done
$CC -Wa,--gdwarf-4 -c plain.s
shows 'plain.s:6$' "$TRIPLE-addr2line" -e plain.o 0
$CC -c plain.s
lacks debug readelf -S plain.o

# A file that names its own sources keeps them, with or without -g.
printf '.file "%s/gen.c"\n.file 1 "%s/gen.c"\n.loc 1 77\nnop\nnop\n' "$PWD" "$PWD" >named.s
for options in -g -g0; do
    $CC $options -fdebug-prefix-map="$PWD"=/src -c named.s
    prints /src/gen.c:77 "$TRIPLE-addr2line" -e named.o 1
    lacks "$PWD" strings named.o
done

# So does a listing, whose line table is data.
echo 'int main(void) { return 0; }' >listed.c
$CC -g -S listed.c
$CC -g -c listed.s
lacks 'listed\.s' readelf --debug-dump=decodedline listed.o
