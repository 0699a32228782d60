# targets: aarch64
source "$TESTS/scripts/link/linkers.bash"
# The dynamic loader keeps fewer registers than such a function's callers rely on.
source_file library '__attribute__((aarch64_vector_pcs)) void wide(void) {}' 'void plain(void) {}' 'void call(void) { wide(), plain(); }'
$GCC -fPIC -c library.c
alone -shared library.o
shows 'GLOB_DAT .* wide' readelf -rW a.out
shows 'JUMP_SLOT .* plain' readelf -rW a.out
