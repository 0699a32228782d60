write_hello
echo 'int other;' >other.c
messages() { "$@" 2>&1; }
prints 'rcc: note: rcc has no check for -Wtraditional-conversion, -Wtsan' \
    messages $CC -Werror -Werror=traditional-conversion -Werror=tsan -Werror=tsan hello.c other.c
prints '' messages $CC -Werror=tsan -Wno-error=tsan -c hello.c
prints '' messages $CC -Werror=tsan -w -c hello.c
prints '' messages $CC -Werror=tsan hello.o
