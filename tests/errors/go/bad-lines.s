// flags: -x go-asm
	MOVQ AX, BX  // error: this needs a TEXT before it
TEXT ·fast<ABIInternal>(SB), $0  // error: <ABIInternal> needs the Go runtime
TEXT ·odd(SB), $12  // error: a multiple of 8
TEXT ·flags(SB), NOSPLIT, $0  // error: expected a number before 'NOSPLIT'
TEXT ·f(SB), 4, $16-8
	movq AX, BX  // error: unknown instruction 'movq'; did you mean 'MOVQ'?
	MOVQ 8(FP), AX  // error: (FP) needs a name
	MOVQ RAX, BX  // error: 'RAX' is neither a register nor a macro
	MOVQ point_x(AX), BX  // error: 'point_x' is not a macro
	MOVQ (TLS), AX  // error: 'TLS' needs the Go runtime
	MOVQ g, AX  // error: 'g' needs the Go runtime
	MOVQ (AX)(BX*3), CX  // error: the scale must be 1, 2, 4 or 8
	MOVQ (AX)(SP*1), CX  // error: cannot be an index
	MOVQ ·x(SB)(AX*8), CX  // error: a symbol takes no index
	MOVQ 0x80000000(AX), CX  // error: the displacement is out of range
	MOVQ $·x(SB), (AX)  // error: an address can only be moved to a register
	MOVQ $1.5, AX  // error: does not read a floating-point number
	MOVQ $(1/0), AX  // error: division by zero
	MOVQ $0x10000000000000000, AX  // error: not an integer of 64 bits
	MOVQ AX BX  // error: expected ',' before 'BX'
	ADDQ (AX), (BX)  // error: 'ADDQ' has no form with these operands
	ANDQ $0xffffffff, AX  // error: the immediate is out of range
	MOVB AH, R8B  // error: cannot be used with a REX prefix
	PXOR X16, X0  // error: need an EVEX form
	VADDPS.Q Z0, Z1, Z2  // error: expected Z, BCST
	VADDPS Z0, Z1, K0, Z2  // error: the mask is k0
	BYTE $256  // error: does not fit in 8 bits
	PCALIGN $24  // error: a power of two
	JMP elsewhere  // error: this function has no label 'elsewhere'
	JMP 100(PC)  // error: leads out of its function
	JMP -100(PC)  // error: leads out of its function
	CALL missing<>(SB)  // error: 'missing<>' is not defined in this file
again:
again:  // error: the label 'again' is already defined
	PUSHQ AX
	RET  // error: is not what was popped
TEXT ·f(SB), $0  // error: 'main.f' is already defined
elsewhere:
DATA ·a+4(SB)/4, $1
DATA ·a+0(SB)/4, $1  // error: must be in order
DATA ·a+8(SB)/1, $256  // error: does not fit in this width
DATA ·a+8(SB)/3, $1  // error: the width 1, 2, 4 or 8
DATA ·a+8(SB)/2, $"abc"  // error: longer than its width
DATA ·a+8(SB)/4, $1  // error: outside the 8 bytes
GLOBL ·a(SB), $8
DATA ·b(SB)/1, $1  // error: 'main.b' has DATA but no GLOBL
GLOBL ·c(SB), 256, $8  // error: TLSBSS needs the Go runtime
GLOBL ·d(SB), 8, $(1<<40)  // error: limited to 1 GiB
