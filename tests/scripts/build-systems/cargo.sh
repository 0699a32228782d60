# The cc crate builds SQLite and Zstandard, and rustc links through rcc: no gcc or binutils is on PATH.
source "$TESTS/scripts/build-systems/common.bash"
rust=$(cd "$TESTS" && rustc --print sysroot)/bin
only_tools "$rust/cargo" "$rust/rustc"
ln -s "$(command -v "${CC%% *}")" tools/cc
ln -s cc tools/ar

PATH=$PWD/tools cargo run --locked --quiet --target-dir target >printed
prints 1 cat printed
made_by_rcc target/debug/build/libsqlite3-sys-*/out/libsqlite3.a
made_by_rcc target/debug/build/zstd-sys-*/out/libzstd.a
