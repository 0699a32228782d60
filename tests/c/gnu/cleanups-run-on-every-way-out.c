#include "check.h"

static char trace[32], *next;

static void note(char *name)
{
    *next++ = *name;
    *next = 0;
    *name = '?';
}

#define GUARD(name) __attribute__((cleanup(note))) char name = #name[0]

static char leave_by(int way)
{
    next = trace;
    GUARD(a);
    for (int i = 0; i < 2; i++) {
        GUARD(b);
        if (way == 0)
            continue;
        GUARD(c);
        if (way == 1)
            break;
        if (way == 2)
            goto out;
        return c;
    }
    return ({ GUARD(d); d; });
out:
    return a;
}

struct text { char letters[24]; };

static void spoil(struct text *text) { text->letters[0] = '?'; }

static struct text returned(void)
{
    __attribute__((cleanup(spoil))) struct text text = {"kept"};
    return text;
}

int main(void)
{
    CHECK_EQ(leave_by(0), 'd');
    CHECK_STR(trace, "bbda");
    CHECK_EQ(leave_by(1), 'd');
    CHECK_STR(trace, "cbda");
    CHECK_EQ(leave_by(2), 'a');
    CHECK_STR(trace, "cba");
    CHECK_EQ(leave_by(3), 'c');
    CHECK_STR(trace, "cba");
    struct text text = returned();
    CHECK_STR(text.letters, "kept");
}
