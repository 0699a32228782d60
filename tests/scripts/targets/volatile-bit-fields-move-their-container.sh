# targets: x86_64 aarch64 powerpc
narrow='load\.[su](8|16)|store\.[su](8|16)'
accesses() {
    echo "struct device { $1 }; unsigned use(volatile struct device *d) { d->field = 1; return d->field; }" > device.c
    $CC --emit=ir -c device.c -o -
}
lacks "$narrow" accesses 'unsigned low : 3, field : 4, high : 25;'
shows 'store\.u16' accesses 'unsigned short low : 3, field : 4;'
# Another member lies within the container, and another thread may write it.
shows "$narrow" accesses 'unsigned field : 4; char other;'
shows "$narrow" accesses 'char other; unsigned field : 4;'
if [[ $TRIPLE == aarch64* ]]; then
    lacks "$narrow" accesses 'unsigned low : 8, field : 8;'
fi
