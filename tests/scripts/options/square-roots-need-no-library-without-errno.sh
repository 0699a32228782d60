# targets: x86_64 aarch64
echo 'double sqrt(double); int main(int count, char **words) { return sqrt(count * 9) != 3; }' >main.c
for options in '-O1 -fno-math-errno' '-O2 -ffast-math' -Ofast; do
    $CC $options main.c -o program
    $RUN ./program
done
fails 'undefined reference' $CC -O1 main.c
