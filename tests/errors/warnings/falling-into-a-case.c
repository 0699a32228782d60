// flags: -Wextra
void work(void);
_Noreturn void stop(void);

void reported(int kind, int more)
{
    switch (kind) {
    case 0:
        work();  // warning: this statement may fall through
    case 1:
        if (more)  // warning: may fall through
            break;
    case 2:
        do { work(); } while (0);  // warning: may fall through
        /* we fall through here, in words that only a lower level takes */
    case 3:
        switch (more) { case 0: return; }  // warning: may fall through
    case 4:
    case 5:
        work();
        __attribute__((fallthrough));  // warning: no 'case' or 'default' follows
        work();
    }
}

void meant(int kind, int more)
{
    switch (kind) {
    case 0:
        work();
        __attribute__((fallthrough));
    case 1:
        if (more) { work(); [[fallthrough]]; } else break;
    case 2:
        work();
        /* Falls through - see above. */
        // Another remark.
    case 3:
        work();  // FALLTHRU
    case 4:
        (void)more;
    case 5:
        more ? stop() : stop();
    case 6:
        for (;;) work();
    case 7:
        work();
    default:
        break;
    }
}
