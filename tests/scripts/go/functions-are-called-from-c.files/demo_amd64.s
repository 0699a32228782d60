#include "go_asm.h"
#include "funcdata.h"
#include "textflag.h"

#define WIDEN(move, from, to) \
	move from, to \ // each line is a statement
	ADDQ to, AX

// func add(a, b int64) int64
TEXT ·add(SB), NOSPLIT, $0-24
	MOVQ a+0(FP), AX
	ADDQ b+8(FP), AX
	MOVQ AX, ret+16(FP)
	RET

// func packed(a int8, b uint8, c int16, d [3]byte, e int32, f float32, h bool) (sum int64)
TEXT ·packed(SB), NOSPLIT, $0-32
	XORL AX, AX
	WIDEN(MOVBQSX, a+0(FP), CX)
	WIDEN(MOVBQZX, b+1(FP), CX)
	WIDEN(MOVWQSX, c+2(FP), CX)
	WIDEN(MOVBQZX, d_2+6(FP), CX)
	WIDEN(MOVLQSX, e+8(FP), CX)
	WIDEN(CVTTSS2SQ, f+12(FP), CX)
	WIDEN(MOVBQZX, h+16(FP), CX)
	MOVQ AX, sum+24(FP)
	RET

// func negate(a int8) int8
TEXT ·negate(SB), NOSPLIT, $0-9
	MOVQ $0x1234567812345600, AX
	SUBB a+0(FP), AX
	MOVQ AX, ret+8(FP)
	RET

// func divide(a, b uint32) (quotient uint32, exact bool, rest uint64, half float64)
TEXT ·divide(SB), NOSPLIT, $0-32
	MOVL a+0(FP), AX
	CVTSQ2SD AX, X0
	MULSD $0.5, X0
	XORL DX, DX
	DIVL b+4(FP)
	MOVL AX, quotient+8(FP)
	CMPL DX, $0
	SETEQ exact+12(FP)
	MOVQ DX, rest+16(FP)
	MOVSD X0, half+24(FP)
	RET

// func scale(x float32) float32
TEXT ·scale(SB), NOSPLIT, $0-12
	MOVSS $-1.5, X0
	MULSS x+0(FP), X0
	MOVSS X0, ret+8(FP)
	RET

// func clobber(x int64) int64
TEXT ·clobber(SB), NOSPLIT, $0-16
	MOVQ $-1, BX; MOVQ BX, BP; MOVQ BX, R12; MOVQ BX, R13; MOVQ BX, R14; MOVQ BX, R15
	MOVQ x+0(FP), AX
	MOVQ AX, ret+8(FP)
	RET

TEXT double<>(SB), NOSPLIT, $0-16
	MOVQ x+0(FP), AX
	SHLQ $1, AX
	MOVQ AX, ret+8(FP)
	RET

// func frames(x int64) int64 gives 2x + x + x.
TEXT ·frames(SB), 0, $32-16
	NO_LOCAL_POINTERS
	MOVQ x+0(FP), AX
	MOVQ AX, saved-8(SP)
	MOVQ AX, 0(SP)
	CALL double<>(SB)
	MOVQ 8(SP), AX
	ADDQ 24(SP), AX
	PUSHQ AX
	MOVQ x+0(FP), CX
	ADDQ CX, (SP)
	POPQ AX
	MOVQ AX, ret+8(FP)
	RET

// func triangle(n int64) int64
TEXT ·triangle(SB), NOSPLIT, $0-16
	MOVQ n+0(FP), CX
	XORL AX, AX
	TESTQ CX, CX
	JEQ 5(PC)
	NOP
	ADDQ CX, AX
	DECQ CX
	JNE -2(PC)
done:
	MOVQ AX, ret+8(FP)
	RET

// func measure(p *point) int64
TEXT ·measure(SB), NOSPLIT, $8-16
	MOVQ p+0(FP), SI
	MOVQ point_x(SI), AX
	IMUL3Q $const_SCALE, AX, AX
	ADDQ point_y(SI), AX
	ADDQ $(point__size + const_ORIGIN), AX
	JMP done
	BYTE $0xCC
done:
	MOVQ AX, ret+8(FP)
	RET

// func lookup(i int64) int64 reads ·bias, which C defines.
TEXT ·lookup(SB), NOSPLIT, $0-16
	MOVQ i+0(FP), CX
	MOVQ $·table(SB), SI
	MOVLQSX (SI)(CX*4), AX
	ADDQ ·bias(SB), AX
	INCQ ·counter(SB)
	MOVQ AX, ret+8(FP)
	RET

TEXT ·shared(SB), DUPOK|NOSPLIT, $16-24
	RET ·add(SB)

TEXT ·endless(SB), NOSPLIT, $0
	MOVQ $1, AX

TEXT ·next(SB), NOSPLIT, $0
	RET

DATA ·table+0(SB)/4, $-5
DATA ·table+8(SB)/4, $(1<<4 + 'a')
GLOBL ·table(SB), RODATA|NOPTR, $32

GLOBL ·counter(SB), NOPTR, $8

GLOBL ·mixed(SB), $32
DATA ·mixed+0(SB)/8, $"\x41bé"
DATA ·mixed+8(SB)/8, $·table+8(SB)
DATA ·mixed+16(SB)/8, $2.5
DATA ·mixed+24(SB)/4, $-0.25
