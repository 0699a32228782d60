# oracle: llvm-mc
// Spellings that people write and no disassembler prints.
	bic	x0, x0, #15
	bic	sp, x1, #0x3f
	bics	w2, w3, #0xff00
	orn	w4, w5, #0x80000000
	eon	x6, x7, #~1
