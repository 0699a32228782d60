refuses() {
    printf '%b\n' "$2" >input.s
    fails "$1" $CC -c input.s
    files input.s
}
refuses 'nest at most 100 deep' '.macro again\nagain\nagain\n.endm\nagain'
refuses 'nest at most 100 deep' '.include "input.s"'
refuses 'may expand to 64 MiB' '.rept 1000000000000\nnop\n.endr'
refuses 'may expand to 64 MiB' '.macro grow text\ngrow \\text\\text\\text\\text\n.endm\ngrow x'
refuses 'limited to 1 GiB' '.fill 1000000000000, 8, 1'
refuses 'limited to 1 GiB' '.org 0x80000000'
refuses 'would exceed 64 TiB' '.bss\n.zero 1 << 60'
refuses 'not a plain file' '.incbin "."'
refuses 'nest at most 200 deep' ".long $(printf '(%.0s' {1..1000})"
refuses 'circular' 'a = b\nb = a\n.long a'
refuses 'depends on itself' '1: .skip 2f - 1b + 1\n2:'

# Zeros in .bss take no room, however many.
printf '.bss\n.zero 1 << 40\n' >input.s
$CC -c input.s
test "$(stat -c %s input.o)" -lt 2000
