echo 'extern char origin[]; int main(void) { return origin ? 1 : &origin != 0; }' >main.c
for level in -O0 -O1; do
    $CC $level -w -fno-pie -no-pie -fno-delete-null-pointer-checks main.c -Wl,--defsym=origin=0 -o program
    ./program
done
