cat >names.c <<'END'
#define VERSIONED(name) name##_2
#pragma redefine_extname renamed VERSIONED(renamed)
#pragma redefine_extname labelled ignored
#pragma redefine_extname private ignored
int renamed(void), labelled(void) __asm__("label");
static int private(void) { return 0; }

int first_wins(void) __attribute__((visibility("protected")));
int declared_plainly(void);
#pragma GCC visibility push(hidden)
int first_wins(void) { return renamed() + labelled() + private() + undeclared(); }
int declared_plainly(void) { return 1; }
#pragma GCC visibility pop
END
symbols() {
    "$@" -w -fPIC -c names.c
    readelf -sW names.o | awk '$4 != "FILE" && $4 != "SECTION" && $8 ~ /^[a-z]/ { print $5, $6, $8 }' | sort
}
prints "$(symbols gcc)" symbols $CC
