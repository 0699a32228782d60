# Each macro that describes the integer types has gcc's text.
describe() { "$@" -dM -E -xc /dev/null | grep -E '^#define __(U?INT|SIZE|PTRDIFF|W(CHAR|INT)|LONG|SHRT|SCHAR|CHAR|SIG|BYTE)' | sort; }
diff <(describe gcc) <(describe $CC)

shows '^#define __STDC_VERSION__ 199901L$' $CC -std=c99 -dM -E -xc /dev/null
lacks '^#define (linux|__STDC_VERSION__|__OPTIMIZE__) ' $CC -std=c89 -dM -E -xc /dev/null

for option in -msse2 -mavx -mavx512f; do
    prints "$(gcc $option -E -P -xc - <<<__BIGGEST_ALIGNMENT__)" $CC $option -E -P -xc - <<<__BIGGEST_ALIGNMENT__
done
