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
