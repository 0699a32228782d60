cat >unit.c <<'END'
void fill(void) { volatile int words[2] = {0x1234, 0x1234}; }
END
$CC -O2 -S unit.c
shows '4660|20014547604020' cat unit.s
