# Two builds in different directories give the same bytes.
for place in one two; do
    mkdir $place
    echo 'const char *stamp = __FILE__ " " __DATE__ " " __TIME__;' >$place/stamp.c
    echo 'V1 { global: stamp; local: *; };' >$place/exports.map
    (
        cd $place
        export SOURCE_DATE_EPOCH=86461
        $CC -g -O2 -ffile-prefix-map="$PWD"=/src -fPIC -c "$PWD/stamp.c"
        $CC -shared stamp.o -Wl,--version-script=exports.map -o libstamp.so
        touch -d "$RANDOM seconds ago" stamp.o
        $CC ar rcs libstamp.a stamp.o
    )
done
diff -r one two
shows '^/src/stamp.c Jan  2 1970 00:01:01$' strings one/libstamp.so
fails 'SOURCE_DATE_EPOCH' env SOURCE_DATE_EPOCH=yesterday $CC -c one/stamp.c
