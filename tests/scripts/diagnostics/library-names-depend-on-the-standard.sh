# Under a strict -std=, a name that its library lacks is the program's own, and so is one of -fno-builtin-NAME.
cat >calls.c <<'END'
double floor(double), trunc(double);
float ceilf(float);
long labs(long);
void *alloca(unsigned long);
double sum(long n) { return floor(1.5) + trunc(1.5) + ceilf(1.5) + labs(n) + *(char *)alloca(1); }
END
called() { $CC "$@" -c calls.c && nm -uj calls.o | xargs; }
prints '' called -std=gnu89
prints 'alloca ceilf trunc' called -std=c89
prints 'alloca' called -std=c99
prints 'labs trunc' called -fno-builtin-trunc -fno-builtin-labs
prints 'alloca ceilf floor labs trunc' called -fno-builtin
