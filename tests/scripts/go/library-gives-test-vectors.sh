# Go's own MD5, SHA-1, SHA-256, SHA-512, CRC-32 and AES, read from the toolchain and called from C.
root=$(${GO:-go} env GOROOT)
in_library() {
    find -L "$root/src/crypto" "$root/src/hash" -path "*/$1"
}
# The package's name, and the file.
assemble() {
    $CC -x go-asm "-fgo-package=$1" -I "$root/pkg/include" -I . -c "$2" -o "$1.o"
}

$CC --emit=go-asm-h features.h -o go_asm.h
for hash in md5 sha1 sha256 sha512; do
    assemble $hash "$(in_library ${hash}block_amd64.s)"
done
assemble crc32 "$(in_library crc32_amd64.s)"
assemble aes "$(in_library aes/asm_amd64.s; in_library aes/aes_amd64.s)"

# SHA-512's constants are a Go variable: a slice in older versions, and an array in later ones.
source=$(in_library sha512block.go)
constants="{$(grep -Eo '0x[0-9a-f]{16},' "$source")}"
if grep -qF 'var _K = []uint64' "$source"; then
    echo "slice k __asm__(\"sha512._K\") = {(uint64_t[])$constants, 80, 80};"
else
    echo "uint64_t k[] __asm__(\"sha512._K\") = $constants;"
fi >sha512-constants.h

# The emulator has AES, PCLMUL and AVX2 whatever the processor has.
for level in -O0 -O1; do
    $CC $level -I "$TESTS/c" main.c ./*.o -o main
    qemu-x86_64 -cpu max ./main
done
