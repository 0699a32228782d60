# targets: x86_64 aarch64
# The prologue comes after the test that returns early, and the unwinder finds its way at each call.
cat >late.c <<'END'
long visit(long);
long late(long a, long b, long c)
{
    if (a < 0) return b;
    if (a == 1) return visit(a) + visit(b) + c;
    if (a == 2) return c - b;
    return visit(c) * visit(b) + a;
}
END
cat >main.c <<'END'
#include <stdio.h>
#include <unwind.h>
long late(long, long, long);
static int depth;
static _Unwind_Reason_Code count(struct _Unwind_Context *context, void *data) { return depth++, _URC_NO_REASON; }
__attribute__((noinline)) long visit(long value) { return depth = 0, _Unwind_Backtrace(count, 0), value; }
int main(void)
{
    visit(0);
    int direct = depth;
    for (long a = -1; a < 4; a++) {
        depth = direct;
        long result = late(a, 5, 7);
        printf("%ld:%d ", result, depth - direct);
    }
}
END
$CC -O2 -S late.c
first_test=$(grep -nEm1 '^\s(j[a-z]+|tbn?z|b\.[a-z]+)\s' late.s | cut -d: -f1)
first_save=$(grep -nEm1 '^\s(push|stp|subq\s.*%rsp)' late.s | cut -d: -f1)
test "$first_test" -lt "$first_save"
$CC -O2 -c late.c
$CC main.c late.o -o late
prints '5:0 35:1 13:1 2:0 38:1 ' $RUN ./late
