cat >clean <<'END'
# cafe
.macro twice what, size=1
	.fill 2, \size, \what
.endm
	twice 7 /* cafe */
	twice 8, 2
.irp name, rax, rbx
	push %\name
.endr
.ifc a, a
	.float 1.5
.endif
.section .named
	.asciz "text"
END
for suffix in s S; do
    cp clean "clean.$suffix"
    $CC -c "clean.$suffix" -o clean.o
    { printf '\xef\xbb\xbf'; cat clean; } >"mark.$suffix"
    sed 's/$/\r/' clean >"crlf.$suffix"
    tr '\n' '\r' <clean >"cr.$suffix"
    LC_ALL=C sed 's/cafe/caf\xe9/' clean >"latin.$suffix"
    head -c -1 clean >"unended.$suffix"
    cp clean "two words.$suffix"
    for name in mark crlf cr latin unended 'two words'; do
        $CC -c "$name.$suffix" -o variant.o
        cmp clean.o variant.o
        echo ".include \"$name.$suffix\"" >includer.s
        $CC -c includer.s -o variant.o
        cmp clean.o variant.o
    done
done

iconv -t UTF-16 clean >wide.s
fails 'save it as UTF-8' $CC -c wide.s
echo '.include "wide.s"' >includer.s
fails 'save it as UTF-8' $CC -c includer.s
