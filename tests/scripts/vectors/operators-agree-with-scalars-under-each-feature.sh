# targets: x86_64
check() {
    $CC "$@" main.c -o main
    if can_run "$2"; then prints agreed ./main; fi
}

check -O1 -msse2 -DSIZE=16
check -O0 -msse2 -DSIZE=32
check -O1 -msse4.2 -DSIZE=16
check -O1 -mavx -DSIZE=32
check -O0 -mavx2 -DSIZE=32
check -O1 -mavx2 -DSIZE=16
check -O1 -mavx512f -DSIZE=64
check -O1 -march=x86-64-v4 -DSIZE=32
check -O0 -march=x86-64-v4 -DSIZE=64
