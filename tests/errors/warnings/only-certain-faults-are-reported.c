// flags: -Wall -Wimplicit-fallthrough
void list(const char *, ...) __attribute__((sentinel));

int f(int x, char *any)
{
    char *const end = 0;
    list("a", end);
    list("a", any);  // warning: lacks its sentinel
    switch (x) {
    case 1:
        if (x || 1) return 1;
    case 2:
        if (x && 1) return 2;  // warning: may fall through
    case 3:
        return 3;
    }
    return 0;
}
