# Objects land in the working directory under their source's name, and -o may come anywhere.
mkdir src
echo 'int part(void); int main(void) { return part() != 4; }' >src/main.v2.c
echo 'int part(void) { return 4; }' >src/part.c
$CC -c src/main.v2.c src/part.c
files main.v2.o part.o src
$CC -oprogram main.v2.o src/part.c
./program
fails '-o names one file' $CC -c src/main.v2.c src/part.c -o both.o
fails "cannot read 'absent.c': No such file" $CC -c absent.c
fails 'no input files' $CC -O2
files main.v2.o part.o program src
