	.section .init.table, "a"
	.byte	1
	.section .noinit
	.skip	2
	.section .data.code, "ax"
	.byte	3
	.section .data, "ax"
	.byte	4
	.section twins, "a", %progbits, unique, 1
	.byte	5
	.section twins, "a", %progbits, unique, 2
	.byte	6, 7
	.section twins, "aR"
	.byte	8, 9, 10
	.section pairs, "aM", %progbits, 4
	.byte	11

	.cfi_sections .debug_frame
	.text
	.cfi_startproc
	nop
	.cfi_def_cfa_offset 32
	nop
	.cfi_endproc
