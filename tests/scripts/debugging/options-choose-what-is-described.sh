# -g and its relatives: levels, versions, recorded paths, and sections of their own.
mkdir 'source dir'
printf 'int counter;\nint main(void) {\n#line 70 "grammar.y"\n    return counter;\n}\n' >'source dir/a.c'
dump() { $CC -c "$@" 'source dir/a.c' -o a.o && llvm-dwarfdump-19 --debug-info --debug-line a.o; }
lacks DW_TAG dump
lacks DW_TAG dump -g -g0
shows 'version = 0x0005' dump -g
shows 'version = 0x0004' dump -gdwarf-4
shows 'DW_AT_name.*"counter"' dump -ggdb3
shows 'DW_AT_name.*"main"' dump -g1
lacks '"counter"' dump -g1
shows 'name: "grammar.y"' dump -g
shows 'DW_AT_comp_dir.*"/build"' dump -g -fdebug-prefix-map="$PWD"=/build
shows 'DW_AT_name.*"src/a.c"' dump -g -ffile-prefix-map='source dir'=src
fails 'debugging information' $CC -gstabs -c 'source dir/a.c'

printf 'static int unused(void) { return 1; }\nint main(void) { return 0; }\n' >b.c
$CC -g -ffunction-sections -Wl,--gc-sections b.c -o program
shows 'Line 2 of "b.c"' gdb -nx -batch program -ex 'info line main'

: >empty.c
$CC -g -c empty.c
shows 'No errors' llvm-dwarfdump-19 --verify empty.o

echo 'struct point { int across, down; } origin; _Noreturn void halt(void) { for (;;) {} }' >c.c
describe() { $CC -c c.c "$@" && llvm-dwarfdump-19 --debug-info --debug-line c.o; }
shows '"origin"' describe -g1 -g
shows '"origin"' describe -g1 -gdwarf-4
lacks '"origin"' describe -gdwarf-4 -g1
shows DW_AT_noreturn describe -gdwarf-4
lacks DW_AT_noreturn describe -gdwarf-4 -gstrict-dwarf
shows '^0x0+ +1 +0 ' describe -g -gno-column-info
lacks '^0x0+ +1 +0 ' describe -g
$CC -g -gsplit-dwarf -fdebug-prefix-map="$PWD"=/build -c "$PWD/c.c" -o "$PWD/c.o"
shows '^/build/c.dwo$' strings c.o
lacks "$PWD" strings c.o c.dwo

seq 200 | sed 's/.*/int variable_&;/' >many.c
echo 'int main(void) { return 0; }' >>many.c
is_compressed() { readelf -SW "$1" | grep -Ec '\.debug_info .* C ' || true; }
for options in '1 -gz' '1 -Wa,--compress-debug-sections' '0 -gz -Wa,--nocompress-debug-sections' '0 -gz -gz=none'; do
    $CC -g ${options:2} -c many.c
    prints ${options:0:1} is_compressed many.o
    shows '"variable_200"' llvm-dwarfdump-19 many.o
done
$CC -g -gz many.c -o program
prints 1 is_compressed program
