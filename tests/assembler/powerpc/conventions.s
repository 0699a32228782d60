	.gnu_attribute 4, 5
	.gnu_attribute 8, 0
	nop
	.byte	1
	.p2align 4
	nop
