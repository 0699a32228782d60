// flags: --target=aarch64-linux-gnu
	frob	x0			// error: unknown instruction 'frob'
	add	x0, x1			// error: the instruction has no form with these operands
	and	x0, x1, #5		// error: the immediate is out of range
	add	x0, x0, :low:name	// error: unknown relocation operator 'low'
