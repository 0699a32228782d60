# -W options turn warnings on, off and into errors, and system headers are silent.
mkdir include
printf '#pragma unheard_of\nint declared;\n' | tee main.c >include/noisy.h
echo '#include <noisy.h>' >user.c
check() { $CC -fsyntax-only "$@"; }
lacks . check main.c
shows 'warning: .*\[-Wunknown-pragmas\]' check -Wall main.c
lacks . check -Wno-unknown-pragmas -Wall main.c
lacks . check -Wall -Werror -w main.c
fails 'error: .*\[-Werror=unknown-pragmas\]' check -Wall -Werror main.c
fails 'error: ' check -Werror=unknown-pragmas main.c
shows 'warning: ' check -Wall -Wno-error=unknown-pragmas -Werror main.c
shows 'warning: ' check -Wall -Iinclude user.c
lacks . check -Wall -isystem include user.c

# A narrower option outranks a wider one, in any order.
echo 'void idle(int parameter) { int local; }' >unused.c
lacks . check -Wextra unused.c
shows "unused parameter" check -Wextra -Wall unused.c
lacks . check -Wno-unused -Wall -Wextra unused.c

echo 'int next(int n) { switch (n) { case 0: n++; /* no break */ default: return n + 1; } }' >falls.c
fails 'may fall through' check -Werror=implicit-fallthrough falls.c
lacks . check -Wextra -Wimplicit-fallthrough=1 falls.c
lacks . check -Wextra -Wimplicit-fallthrough=0 falls.c
for wish in 'ignored "-Wimplicit-fallthrough="' 'warning "-Wimplicit-fallthrough=0"'; do
    { echo "#pragma GCC diagnostic $wish"; cat falls.c; } | lacks . check -Wextra -xc -
done
sed -i 's/no break/fall through/' falls.c
lacks . check -Wextra falls.c
shows 'may fall through' check -Wimplicit-fallthrough=4 falls.c

# A call that the optimiser removes is not reported.
cat >removed.c <<'END'
void slow(void) __attribute__((warning("too slow")));
static int never(void) { return 0; }
void run(void) { if (never()) slow(); }
END
$CC -O1 -Werror -c removed.c
fails 'too slow' $CC -O0 -Werror -c removed.c
