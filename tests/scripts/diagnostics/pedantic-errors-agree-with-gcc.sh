# Both compilers reject the same lines in each edition.
cat >lines.c <<'END'
int statement_expression(void) { return ({ 1; }); }
int excused(void) { return __extension__ ({ ({ 1; }); }); }
__extension__ void excused_body(void *p) { p++; }
struct excused_members { __extension__ long long a; __extension__ union { int b; }; };
void excuse_ends(void) { __extension__ int a[0]; int b[0]; }
struct zero_length { int n; char data[0]; };
struct flexible { int n; char data[]; };
struct nested_flexible { int n; struct flexible last; };
struct flexible filled = {1, {2}};
struct empty { };
struct extra_semicolon { int a;; };
struct anonymous { struct { int a; }; };
struct narrow_bits { char a : 1; };
struct plain_bits { unsigned a : 1; };
int extra_semicolon;;
enum undefined *forward;
enum large { LARGE = 0x80000000 };
enum comma { COMMA, };
enum folded { FOLDED = (long)&((struct anonymous *)0)->a };
enum offset { OFFSET = __builtin_offsetof(struct zero_length, data) };
long long wide;
int wide_constant = 1LL;
int overflowing = 2147483647 + 1;
int binary = 0b1;
int escape = '\e';
int unknown_escape = '\q';
double hexadecimal = 0x1p1;
double imaginary = 1.0i;
int hexadecimal_digits = 0xfd;
_Bool truth;
_Complex bare_complex;
__int128 widest;
_Atomic int atomic;
_Thread_local int standard_thread;
__thread int gnu_thread;
int generic = _Generic(1, int: 1);
int alignment = _Alignof(int);
int gnu_alignment = __alignof__(alignment);
int expression_alignment = _Alignof(alignment);
_Static_assert(1);
[[deprecated]] int bracketed;
const const int twice_const;
typedef int repeated; typedef int repeated;
void static_brackets(int a[static 1]);
void variable_length(int n) { int a[n]; }
void unnamed_parameter(int) {}
implicit_int(void) { return 0; }
int implicit_call(void) { return undeclared(); }
int empty_braces[1] = {};
int designated[2] = {[1] = 1};
int range[2] = {[0 ... 1] = 1};
struct plain_bits old_designator = {a: 1};
int excess[1] = {1, 2};
int *literal = (int[]){1};
struct plain_bits literal_value = (struct plain_bits){1};
void variable_list(int x) { int a[1] = {x}; }
void constant_list(int x) { int a = {x}, b[1] = {1}; }
void mixed(int x) { x++; int y; }
void loop(void) { for (int i = 0; i < 1; i++) ; }
void last_label(void) { end: }
void labelled_declaration(void) { start: int x; }
void local_label(void) { __label__ a; a: ; }
void computed(void *p) { goto *p; }
void case_range(int x) { switch (x) { case 1 ... 5: ; } }
int no_middle(int x) { return x ?: 1; }
void one_void_arm(int x) { x ? loop() : 0; }
void void_result(void) { return loop(); }
int void_size = sizeof(void);
void *void_step(void *p) { return p + 1; }
void *function_as_object = loop;
void (*null_function)(void) = (void *)0;
int compared(void *p) { return p == loop; }
int ordered(int *p) { return p > 0; }
void to_union(void) { (void)(union { int a; })1; }
char *from_integer = 1;
char *other_sign = (unsigned char *)0;
char *dropped_const = (const char *)0;
const char *gnu_name(void) { return __FUNCTION__; }
void main(void) {}
#ident "text"
#define VARIADIC(...) 1
#define NAMED_VARIADIC(rest...) 1
int commented; // to the end of the line
#include <assert.h>
#include <stdbool.h>
bool from_a_system_macro(void) { assert(true); return false; }
END
rejected() { { "$@" -pedantic-errors -fmax-errors=999 -fsyntax-only lines.c 2>&1 || true; } | grep -Po '^lines.c:\K\d+(?=:\d+: error)' | sort -nu; }
for edition in gnu89 c99 gnu17; do
    prints "$(rejected gcc -std=$edition)" rejected $CC -std=$edition
done
$CC -w -pedantic-errors -fsyntax-only lines.c
shows 'warning: ISO C does not allow a statement expression \[-Wpedantic\]' $CC -pedantic -fsyntax-only lines.c
lacks 'ISO C' $CC -Wall -Wextra -fsyntax-only lines.c
# A system macro stays exempt in preprocessed text.
printf '#include <stdbool.h>\nbool from_a_macro; _Bool written;\n' >truth.c
$CC -std=c89 -pedantic -E truth.c -o truth.i
prints 1 grep -c 'truth.c:2:.*_Bool' <($CC -std=c89 -pedantic -c truth.i 2>&1)

echo '#define NOTHING' >empty.c
fails 'empty translation unit' $CC -pedantic-errors -c empty.c
