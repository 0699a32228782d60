// flags: -Wall -Wextra -D_GNU_SOURCE
#include <assert.h>
#include <sys/socket.h>

int (*peer_name)(int, struct sockaddr *, socklen_t *) = getpeername;

int dead_break(int n)
{
    switch (n) {
    case 0: return 1; break;
    default: return 2; break;
    }
}

int by_size(void)
{
    switch (sizeof(long)) {
    case 4: return 32;
    case 8: return 64;
    }
}

int asserted(int n)
{
    if (n)
        return 1;
    assert(!"n is never zero");
}

struct handlers { void (*die)(void) __attribute__((noreturn)); };
int dies(struct handlers *handlers) { handlers->die(); }

int live_break(int n)
{
    for (;;) {
        if (n > 1)
            return n;
        else if (n--)
            break;
    }
} // warning: control reaches the end
