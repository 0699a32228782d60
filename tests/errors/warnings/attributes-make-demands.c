// flags: -Wall
void copy(void *to, const void *hint, const void *from) __attribute__((nonnull(1, 3)));
void pair(int count, char *, char *) __attribute__((nonnull));
void join(const char *, ...) __attribute__((sentinel));
void join_and(const char *, ...) __attribute__((sentinel(1)));
void risky(void) __attribute__((warning("use safe()")));
void absent(void) __attribute__((warning("never called")));

struct __attribute__((designated_init)) operations { int open, close; };
struct operations named = {.close = 1}, cleared = {};
struct operations placed = {.open = 1, 2};  // warning: must be initialized by name

typedef long long counter __attribute__((aligned(4), warn_if_not_aligned(8)));
struct good { counter hits; } __attribute__((aligned(8)));
struct shifted { int kind; counter hits; } __attribute__((aligned(8)));  // warning: not aligned to 8
struct loose { int kind __attribute__((warn_if_not_aligned(8))); };  // warning: not aligned to 8

void calls(char *text)
{
    copy(text, 0, text);
    copy(text, text, 0);  // warning: argument 3 of 'copy' must not be null
    pair(0, (char *)0, text);  // warning: argument 2 of 'pair'
    join(text, text, (char *)0);
    join(text, text, 0);  // warning: lacks its sentinel
    join_and(text, (char *)0, text);
    join_and(text, (char *)0);  // warning: lacks its sentinel
    risky();  // warning: call to 'risky' declared with attribute warning: use safe()
    if (sizeof text < 2)
        absent();
}
