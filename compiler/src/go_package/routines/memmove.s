TEXT memmove<>(SB), NOSPLIT|NOFRAME, $0-0
	MOVQ DI, AX
	MOVQ DI, CX
	SUBQ SI, CX
	CMPQ CX, DX
	JCS overlap
	MOVQ DX, CX
	REP; MOVSB
	RET
words:
	SUBQ $8, DX
	MOVQ (SI)(DX*1), CX
	MOVQ CX, (DI)(DX*1)
overlap:
	CMPQ DX, $8
	JCC words
bytes:
	SUBQ $1, DX
	JCS done
	MOVB (SI)(DX*1), CX
	MOVB CX, (DI)(DX*1)
	JMP bytes
done:
	RET
