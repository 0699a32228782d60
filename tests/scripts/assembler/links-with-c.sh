cat >offsets.h <<'END'
#define SECOND 8
#ifndef __ASSEMBLER__
struct pair { long first, second; };
#endif
END
cat >sum.S <<'END'
#include "offsets.h"
#define ENTRY(name) .globl name; .type name, @function; name: .cfi_startproc
#define END(name) .cfi_endproc; .size name, . - name
#define L(name) .L##name
# Comments in the assembler's style aren't directives.
ENTRY(sum)
	mov	(%rdi), %rax
	add	SECOND(%rdi), %rax
	jns	L(done)
	mov	$FLOOR, %eax
L(done): ret
END(sum)
END
mkdir parts
printf 'embedded text' >parts/text.bin
printf '.macro export name\n.globl \\name\n\\name:\n.endm\n' >parts/export.inc
printf '.include "export.inc"\n.section .rodata\nexport text\n.incbin "text.bin", 2, 6\n.byte 0\n' >text.s
cat >main.c <<'END'
#include <stdio.h>
#include "offsets.h"
long sum(struct pair *);
extern char text[];
int main(void) { printf("%ld %ld %s\n", sum(&(struct pair){3, 4}), sum(&(struct pair){3, -4}), text); }
END
$CC -DFLOOR=9 -Iparts main.c sum.S text.s -o program
prints '7 9 bedded' ./program

$CC -DFLOOR=9 -MMD -c sum.S
prints 'sum.o: sum.S offsets.h' cat sum.d
$CC -Wa,-Iparts -x assembler -c - -o text.o <text.s
gcc main.c sum.o text.o -o program
prints '7 9 bedded' ./program

fails 'would overwrite the input' $CC -Iparts -c text.s -o parts/text.bin
prints 'embedded text' cat parts/text.bin
