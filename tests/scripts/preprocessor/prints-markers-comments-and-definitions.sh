# -E keeps each token on its line, and -C, -dD and -dM add to that.
printf '#define INNER 1\ninner\n' >inner.h
printf 'first /* note */\n#include "inner.h"\n\nthird\n#undef INNER\n#define F(a, ...) #a  a##__VA_ARGS__\n' >main.c
prints '# 1 "main.c"
first
# 1 "inner.h" 1

inner
# 3 "main.c" 2

third' $CC -E main.c
shows '^first /\* note \*/$' $CC -E -C main.c
shows '^#undef INNER$' $CC -E -dD main.c
shows '^#define F\(a,\.\.\.\) #a a ## __VA_ARGS__$' $CC -E -dM main.c
lacks 'INNER|first|__LINE__' $CC -E -dM main.c

# -imacros keeps only the macros of its file, and is read before -include.
echo 'forced INNER' >forced.h
same "$(echo main | $CC -E -P -include forced.h -imacros inner.h - | xargs)" 'forced 1 main'

echo '__DATE__ __TIME__' >time.c
SOURCE_DATE_EPOCH=1000000000 prints '"Sep  9 2001" "01:46:40"' $CC -E -P time.c
