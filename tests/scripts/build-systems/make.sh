# Make's built-in rules build a library and a program, with no gcc or binutils on PATH.
source "$TESTS/scripts/build-systems/common.bash"
copy_tally
mv fixed-config.h config.h
only_tools make
build() { PATH=$PWD/tools make CC="$CC" AR="$CC ar" "$@"; }

build
prints 2.5 ./check
made_by_rcc check
build --question

touch -d tomorrow config.h
shows 'tally\.c' build
lacks 'check\.c' build
