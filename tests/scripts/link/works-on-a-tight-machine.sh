source "$TESTS/scripts/link/linkers.bash"
write_hello
$CC -c hello.c
for link in "$CC" alone "$CC -fuse-ld=bfd"; do
    TMPDIR=$PWD/gone $link hello.o -o /dev/null
done
files hello.c hello.o

# The linker tries to start threads only for large objects.
echo 'char large[12 << 20] = {1};' >large.c
gcc -c large.c
echo "int pthread_create() { return 11; }" >no-threads.c
gcc -shared -fPIC no-threads.c -o no-threads.so
for objects in hello.o 'hello.o large.o'; do
    for kind in -pie -static; do
        (ulimit -v 250000 && alone $kind $objects)
        prints hello ./a.out
    done
    rm a.out
    LD_PRELOAD=./no-threads.so alone $objects
    prints hello ./a.out
done
