accepts() { $CC --target="$1-linux-gnu" "${@:2}" -fsyntax-only -x c /dev/null; }
refuses() { fails "$2" $CC "$2" --target="$1-linux-gnu" -fsyntax-only -x c /dev/null; }

accepts x86_64 -m64 -march=x86-64
accepts aarch64 -march=armv8.2-a+crc -mcpu=cortex-a72 -mabi=lp64 -mno-outline-atomics
accepts powerpc -m32 -msecure-plt -mhard-float
refuses x86_64 -m32
refuses aarch64 -mavx2
refuses aarch64 -mbig-endian
refuses aarch64 -mabi=ilp32
refuses powerpc -m64
refuses powerpc -msoft-float
