# Each input doubles its work 60 times over. The template has the level as N and the next as M.
levels() {
    for n in $(seq 0 59); do
        line=${1//N/$n}
        echo "${line//M/$((n + 1))}"
    done
}

{ echo 'typedef void t0(void);'; levels 'typedef void tM(tN *, tN *);'; } > types.c
fails 'more than 10000 pointers, arrays and functions' $CC -c types.c

{
    echo 'union u0 { int a; };'
    levels 'union uM { union uN a, b; };'
    echo 'union u60 same(union u60 value) { return value; }'
} > unions.c
fails 'too many nested members' $CC -c unions.c

{
    echo '#define always static inline __attribute__((always_inline))'
    echo 'always void f0(void) {}'
    levels 'always void fM(void) { fN(); fN(); }'
    echo 'void all(void) { f60(); }'
} > inline.c
fails 'grows too large' $CC -c inline.c

echo "int object, *first = $(levels '(')&object$(levels '?: 0)');" > elvis.c
$CC -c elvis.c
