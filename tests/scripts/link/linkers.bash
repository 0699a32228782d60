# What the tests of linking share.

# alone ARGUMENT...: rcc on a machine without GNU ld.
alone() {
    PATH= $CC "$@"
}

# embedded ARGUMENT...: rcc, which must do the link itself though GNU ld is there.
embedded() {
    shows 'embedded-ld -o' $CC -v "$@"
}

# handed_over PATTERN ARGUMENT...: GNU ld does the link; without it, rcc refuses with the cause.
handed_over() {
    fails "$1" alone "${@:2}"
    shows "GNU ld does this link" $CC -v "${@:2}"
}

# refused PATTERN ARGUMENT...: the link fails, with GNU ld and without it.
refused() {
    fails "$1" alone "${@:2}"
    fails "$1" $CC "${@:2}"
}

# source_file NAME LINE...: writes NAME.c, which may call printf.
source_file() {
    printf '%s\n' 'int printf(const char *, ...);' "${@:2}" >"$1.c"
}

# assemble NAME LINE...: makes NAME.o with GNU as.
assemble() {
    printf '%s\n' "${@:2}" '.section .note.GNU-stack, "", %progbits' | $GCC -c -xassembler - -o "$1.o"
}

export LD_LIBRARY_PATH=$PWD
