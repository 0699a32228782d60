# targets: x86_64 powerpc
# Each version of DWARF, whole or split or compressed, tells a debugger the same.
cat >main.c <<'END'
struct flags { char tag; unsigned low : 3, high : 9; int list[2]; } flags = {'t', 5, 300, {7, 8}};
_Atomic int atomic = 6;
static inline int twice(int n) { if (n > 9) __builtin_trap(); return 2 * n; }
__attribute__((section(".text.apart"))) int apart(int n) { return twice(n) + 1; }
int main(int count, char **words) { return apart(count) - 3; }
END
ask() {
    gdb-multiarch -nx -batch program -ex 'print flags' -ex 'print atomic' -ex 'info functions -q ^apart$' \
        -ex 'info address apart' 2>&1 | sed 's/0x[0-9a-f]*/ADDRESS/'
}
expected="\$1 = {tag = 116 't', low = 5, high = 300, list = {7, 8}}
\$2 = 6

File main.c:
4:	int apart(int);
Symbol \"apart\" is a function at address ADDRESS."
for options in -gdwarf-2 '-gdwarf-3 -gstrict-dwarf' '-gdwarf-4 -gsplit-dwarf' '-gdwarf-5 -gsplit-dwarf -gz'; do
    rm -f main.dwo
    $CC -O1 $options -c main.c
    shows "Version: +${options:8:1}\$" readelf --debug-dump=info main.o
    shows 'No errors' llvm-dwarfdump-19 --verify main.o
    $CC main.o -o program
    same "$(ask)" "$expected"
    [[ $options != *split* ]] || shows high readelf -z -p .debug_info.dwo main.dwo
    [[ $options != *split* ]] || lacks '^high$|\.debug_info\.dwo' strings main.o
done
