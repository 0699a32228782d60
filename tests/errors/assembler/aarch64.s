// flags: --target=aarch64-linux-gnu
	frob	x0			// error: unknown instruction 'frob'
	add	x0, x1			// error: the instruction has no form with these operands
	and	x0, x1, #5		// error: the immediate is out of range
	add	x0, x0, :low:name	// error: unknown relocation operator 'low'
	ld2	{v0.4s, v2.4s}, [x0]	// error: the instruction has no form with these operands
	.arch	armv8-a
	ldadd	w0, w1, [x2]		// error: this 'ldadd' needs 'lse', which the chosen processor lacks
	.arch	armv9-a+nofp16
	add	z0.b, z1.b, z2.b	// error: this 'add' needs 'sve'
	.cpu	cortex-a53+nosimd
	add	v0.4s, v1.4s, v2.4s	// error: this 'add' needs 'simd'
	.arch_extension frob		// warning: rcc has no instructions of an extension 'frob'
	.cpu	frob			// warning: the processor 'frob' is not known
	ldadd	w0, w1, [x2]
