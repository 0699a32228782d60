echo 'int answer(void) { return 7; } int ask(void); int main(void) { return ask() != 7; }' >strong.c
cat >before-the-call.c <<'END'
int answer(void) { return 1; }
#pragma weak answer
int ask(void) { return answer(); }
END
$CC -O1 before-the-call.c strong.c
./a.out

cat >after-the-call.c <<'END'
int answer(void) { return 1; }
int ask(void) { return answer(); }
int answer(void) __attribute__((weak));
END
$CC -O1 after-the-call.c strong.c
./a.out
