# Numbers, strings, expressions and filling.
	.data
start:	.byte	1, -128, 255, 'a', '\n', 0b101, 017, 0x1F
	.short	-1, 0x1234
	.word	7
	.long	1 + 2 * 3, (1 + 2) * 3, 1 << 4 | 1, 1 + 2 & 3, 17 / 5, -17 % 5, ~0, !0, !7, 6 ^ 3
	.long	1 == 1, 1 != 1, 1 < 2, 2 <= 1, 1 && 2, 0 || 0, 10UL
	.quad	0xFFFFFFFFFFFFFFFF, -1 >> 1, start, outside + 8, end - start, outside - .
	.octa	0x0123456789ABCDEF0011223344556677
	.float	1.5, -0.1, 1e10
	.double	3.141592653589793, 2
	.ascii	"no end", "tab\t\"quote\" \101\x42\\"
	.asciz	"ends # here; not /* before */"
	.string	""
	.uleb128 0, 127, 128, end - start
	.sleb128 -1, 63, -65, start - end
	.balign	8
	.zero	3
	.p2align 4, 0x55
	.skip	5, 0xAA
	.p2align 6,, 3
	.fill	3, 2, 0x1234
	.fill	2, 8, -1
	.fill	(later - end) / 2, 1, 9
	.org	0x180, 0xEE
	.byte	(end - start) >> 4, length
end:	.long	0
later:
	length = later - end

	.section .rodata.str1.1, "aMS", @progbits, 1
.Ltext:	.string	"merged"
	.data
	.quad	.Ltext, .Ltext + 2, .data
	.ident	"one"
	.ident	"two"
