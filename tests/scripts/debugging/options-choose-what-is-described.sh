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
