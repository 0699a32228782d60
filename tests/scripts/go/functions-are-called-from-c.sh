# Frames, pseudo-registers, data and go_asm.h, and every kind of value through go_abi0.
include=$(go env GOROOT)/pkg/include
$CC --emit=go-asm-h shapes.h -o go_asm.h
$CC -x go-asm -fgo-package=example.com/demo -I "$include" -c demo_amd64.s
shows ' T example.com/demo.add$' nm demo_amd64.o
shows ' t double<>$' nm demo_amd64.o
shows ' W example.com/demo.shared$' nm demo_amd64.o
shows ' R example.com/demo.table$' nm demo_amd64.o
shows ' B example.com/demo.counter$' nm demo_amd64.o

for options in -O0 -O1 '-O1 -fPIC' '-O1 -no-pie'; do
    $CC $options -I "$TESTS/c" main.c demo_amd64.o -o main
    ./main
done

# Go's assembler takes the same file.
go tool asm -p demo -I "$include" -I . -o go.o demo_amd64.s
