# Meson identifies the compiler and its linker, probes them, and builds both kinds of library.
source "$TESTS/scripts/build-systems/common.bash"
copy_tally
AR="$CC ar" meson setup build --buildtype=debugoptimized
shows '^Ok: +2 ' meson test -C build
made_by_rcc build/check-static
lacks 'private' nm -D build/libtally.so.2
shows 'no work to do' ninja -C build
