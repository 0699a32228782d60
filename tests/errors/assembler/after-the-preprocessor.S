#include <stdbool.h>
#define SAVE(register) push register
/* A comment
   of two lines. */
#if 0
	not assembled
#endif
# A comment in the assembler's style, with an apostrophe.
	SAVE(%rax)
	SAVE(%al)			// error: the instruction has no form with these operands
