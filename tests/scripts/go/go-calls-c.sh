# Go calls C that rcc has written as Go assembly, while stacks move, the collector runs and the
# profiler interrupts.
export CGO_ENABLED=0
go=${GO:-go}
cp -r "$TESTS/../docs/examples/go" example
for level in -O0 -O1; do
    $CC $level -S -masm=go -fgo-package=sample sample.c
    (cd example && $CC $level -S -masm=go -fgo-package=kernel kernel.c -o kernel_amd64.s)
    for package in . example; do
        (cd $package && $go vet . && $go test -vet=off -count=1 -cpuprofile=/dev/null .)
    done
    lacks 'BYTE' cat example/kernel_amd64.s
done
shows '^func narrow\(a int8, b uint8, c int16, d uint16, e bool\) int32$' cat sample_amd64.go
shows 'VPCMPEQB' cat example/kernel_amd64.s
