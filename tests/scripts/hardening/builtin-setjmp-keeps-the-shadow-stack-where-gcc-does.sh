cat > catch.c <<'END'
void throw(void **);
int main(void) { void *buffer[5]; if (__builtin_setjmp(buffer)) return 0; throw(buffer); return 1; }
END
echo 'void throw(void **buffer) { __builtin_longjmp(buffer, 1); }' > throw.c
gcc -fcf-protection -c catch.c throw.c
$CC -fcf-protection catch.c throw.o -o catches
$CC -fcf-protection catch.o throw.c -o throws
./catches
./throws
shows incssp $CC -fcf-protection -S throw.c -o -
