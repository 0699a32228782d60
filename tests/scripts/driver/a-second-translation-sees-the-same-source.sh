cat >late.c <<'END'
int show(char *, ...);
int value(void) { return VALUE + show("%d"); }
int value(void) __attribute__((weak));
int show(char *, ...) __attribute__((format(printf, 1, 2), weak));
int main(void) { return value(); }
END
prints '' $CC -Wall -Werror -include <(echo '#define VALUE 0') -c late.c
shows ' W value' nm late.o
