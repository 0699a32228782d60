export TMPDIR=$PWD
write_hello
echo 'int main(void) { return nothing; }' >wrong.c
echo 'int absent(void); int main(void) { return absent(); }' >unresolved.c
echo 'char filler[200000] = {1}; int main(void) {}' >large.c
echo old >output
ln output twin

fails 'nothing' $CC -MD -c wrong.c -o output
fails "undefined reference to 'absent' in unresolved.c" $CC unresolved.c -o output
lacks '\.rcc-' bash -c "! $CC unresolved.c -o output"
echo '#error late' >>wrong.c
fails 'late' $CC -E wrong.c -o output
ln -s output link
fails 'late' $CC -E wrong.c -o link

# A limit on the size of files stands in for a full disk.
limited() { (trap '' XFSZ && ulimit -f 64 && "$@"); }
fails "cannot write 'output': File too large" limited $CC -c large.c -o output
$CC -c large.c
fails 'File too large' limited $CC large.o -o output
fails "cannot write '/dev/full': No space left" $CC hello.c -o /dev/full
prints old cat output

$CC hello.c -o output
prints hello ./output
prints old cat twin
files hello.c large.c large.o link output twin unresolved.c wrong.c
