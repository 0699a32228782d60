/* The built-in functions that read and write a processor's own registers. */

#ifdef __aarch64__
#define ACCESSORS(name)                                    \
    ROUTINE unsigned __rcc_aarch64_get_##name(void) {      \
        word value;                                        \
        __asm__ volatile("mrs %0, " #name : "=r"(value));  \
        return value;                                      \
    }                                                      \
    ROUTINE void __rcc_aarch64_set_##name(unsigned value) { \
        __asm__ volatile("msr " #name ", %0" : : "r"((word)value)); \
    }

ACCESSORS(fpcr)
ACCESSORS(fpsr)
#else
/* The halves are read one by one, and again if the lower has carried meanwhile. */
ROUTINE wide __rcc_ppc_get_timebase(void) {
    word high, low, later;
    do
        __asm__ volatile("mftbu %0; mftb %1; mftbu %2" : "=r"(high), "=r"(low), "=r"(later));
    while (high != later);
    return (wide)high << WORD_BITS | low;
}

ROUTINE word __rcc_ppc_mftb(void) {
    return __rcc_ppc_get_timebase();
}
#endif
