# ccache finds a result again in each of its modes, and notices a changed header.
source "$TESTS/scripts/build-systems/common.bash"
copy_tally
mv fixed-config.h config.h
export CCACHE_DIR=$PWD/cache CCACHE_SLOPPINESS=include_file_mtime,include_file_ctime
count() { ccache --print-stats | awk -v name="$1" '$1 == name { print $2 }'; }
compile() { rm -f tally.o tally.d && ccache $CC -g -O2 -MD -c tally.c; }

compile
cp tally.o first.o
compile
prints 1 count direct_cache_hit
cmp tally.o first.o
shows 'config\.h' cat tally.d
CCACHE_NODIRECT=1 compile
prints 1 count preprocessed_cache_hit
ccache $CC check.c tally.o -lm -o check
prints 2.5 ./check

sed -i s/__SIZEOF_LONG__/3/ config.h
CCACHE_NOCPP2=1 compile
prints 2 count cache_miss
$CC check.c tally.o -lm -o check
fails 2.5 ./check
