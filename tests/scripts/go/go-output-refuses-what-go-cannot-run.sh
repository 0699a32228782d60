# refuses PATTERN SOURCE
refuses() {
    printf '%s\n' "$2" >k.c
    fails "k.c:$1" $CC -O1 -S -masm=go k.c
    files k.c
}
refuses "2:.*the call to 'walk' is recursive" $'int walk(int *p) {\n return *p ? walk(p + 1) * 3 + walk(p + 2) : 1; }'
refuses "2:.*cannot call 'puts'" $'int puts(const char *);\nvoid f(void) { puts("x"); }'
refuses '1:.*through a pointer' 'int f(int (*g)(void)) { return g() + 1; }'
refuses '1:.*through a pointer' 'int f(int (*g)(void)) { return g(); }'
refuses "1:.*'alloca'" 'int f(int n) { volatile char *p = __builtin_alloca(n); return *p; }'
refuses '1:.*variable size' 'int f(int n) { volatile char a[n]; return a[0]; }'
refuses "1:.*cannot use 'absent'" 'extern int absent; int f(void) { return absent; }'
refuses "1:.*thread-local variable 'own'" '_Thread_local int own; int f(void) { return own; }'
refuses '1:.*address of a label' 'void *f(void) { here: return &&here; }'
refuses "1:.*Go has no type like 'long double'" 'int f(long double x) { return x; }'
refuses '1:.*variadic' 'int f(int n, ...) { return n; }'
refuses "1:.*constructor or destructor 'start'" '__attribute__((constructor)) static void start(void) {}'
refuses "1:.*'r14'" 'void f(void) { __asm__("incq %r14"); }'

echo 'int one(void) { return 1; }' >k.c
fails 'needs -S' $CC -masm=go -c k.c
echo 'package main' >k_amd64.go
fails "overwrite 'k_amd64.go'" $CC -S -masm=go k.c
prints 'package main' cat k_amd64.go
files k.c k_amd64.go
