	.data
	step = 2
	.eqv	triple, step * 3
	.Lhere == . - start
start:	.byte	triple, .Lhere
	step = 7
	.byte	triple + 1, .Lhere

	.sleb128 0xfedcba9876543210, 1 << 63, -0x8000000000000001, 5 - 9, ~7, 63, 64, -64, -65
	.octa	-3, (0xf000000000000000), 1 << 63, ~1
	.byte	6 !! 5, '\0', '\n', '\v'
	.ascii	"\19\8"
	.float	nan, -nan, 0e2, 16777217, -0.0, 0.3
	.double	nan, 9007199254740993, 0d-0.1
	.fill	2, 6, 0x01020304
	.fill	2, , 9
007:	.long	7b
