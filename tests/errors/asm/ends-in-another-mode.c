// targets: x86_64
__asm__(".code16gcc");  // error: an 'asm' must end in .code64

void leave_long_mode(void) {
    __asm__(".code32; nop; .code64");
    __asm__(".code32");  // error: an 'asm' must end in .code64
}
