cat >sum.c <<'END'
int sum(register int count)
{
    int total = 0;
    for (register int i = 0; i < count; i++)
        total += i;
    return total;
}
END
shows 'slot' $CC -O0 --emit=ir sum.c -o -
lacks 'slot' $CC -O1 --emit=ir sum.c -o -
