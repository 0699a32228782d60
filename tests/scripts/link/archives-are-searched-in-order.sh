source "$TESTS/scripts/link/linkers.bash"
for number in 1 2; do source_file version$number "int version(void) { return $number; }"; done
source_file client 'int version(void); int client(void) { return version(); }'
source_file setting 'int setting = 8;'
source_file main 'int client(void), setting;' 'int main(void) { printf("%d %d", client(), setting); }'
for name in version1 version2 client setting; do
    $CC -c $name.c
    $CC ar rcs lib$name.a $name.o
done
$CC -fcommon -c main.c

embedded main.o -L. -lversion1 -lclient -lversion2
prints '2 0' ./a.out
embedded main.o -L. -Wl,--start-group -lversion1 -lclient -Wl,--end-group -lversion2 -lsetting
prints '1 8' ./a.out
refused "libversion1.a' defines 'version'; name a library after" main.o -L. -lversion1 -lclient

# An archive for another processor is passed over, and so is such a shared library.
mkdir other
other=$([[ $TRIPLE == aarch64* ]] && echo x86_64 || echo aarch64)-linux-gnu
$CC --target=$other -c version1.c -o other.o
$CC ar rcs other/libversion2.a other.o
$CC --target=$other -shared other.o -o other/libversion2.so
for link in "$CC" alone; do
    $link main.o -Lother -L. -lclient -lversion2
    prints '2 0' ./a.out
done

ar rcS libplain.a version1.o
refused 'no index' main.o client.o libplain.a
echo 'static int nothing;' >empty.c
$CC -c empty.c
$CC ar rcs libempty.a empty.o
embedded main.o client.o version1.o libempty.a

echo 'INPUT(libloop.so)' >libloop.so
fails 'leads back to itself' $CC main.o -L. -lloop
