/* Identifies an x86 processor, for __builtin_cpu_supports and __builtin_cpu_is. */

/* In the order of `Word` in emit/cpu.rs. */
enum {
    BASIC_ECX, BASIC_EDX, STRUCTURED_EBX, STRUCTURED_ECX, STRUCTURED_EDX, LATER_EAX, XSAVE_EAX,
    EXTENDED_ECX, EXTENDED_EDX, SAVED_STATE, VENDOR, MODEL, WORD_COUNT
};

enum { EAX, EBX, ECX, EDX, OS_SAVES_STATE = 1 << 27 };
#define EXTENDED 0x80000000u

ROUTINE unsigned __rcc_cpuid(unsigned leaf, unsigned subleaf, int which) {
    unsigned result[4];
    __asm__("cpuid" : "=a"(result[EAX]), "=b"(result[EBX]), "=c"(result[ECX]), "=d"(result[EDX])
            : "a"(leaf), "c"(subleaf));
    return result[which];
}

/* A leaf past the last one of its range would answer for another. */
ROUTINE unsigned __rcc_cpu_leaf(unsigned leaf, unsigned subleaf, int which) {
    return leaf <= __rcc_cpuid(leaf & EXTENDED, 0, EAX) ? __rcc_cpuid(leaf, subleaf, which) : 0;
}

ROUTINE unsigned __rcc_cpu_ask(int which) {
    switch (which) {
    case BASIC_ECX: return __rcc_cpu_leaf(1, 0, ECX);
    case BASIC_EDX: return __rcc_cpu_leaf(1, 0, EDX);
    case STRUCTURED_EBX: return __rcc_cpu_leaf(7, 0, EBX);
    case STRUCTURED_ECX: return __rcc_cpu_leaf(7, 0, ECX);
    case STRUCTURED_EDX: return __rcc_cpu_leaf(7, 0, EDX);
    case LATER_EAX: return __rcc_cpu_leaf(7, 1, EAX);
    case XSAVE_EAX: return __rcc_cpu_leaf(13, 1, EAX);
    case EXTENDED_ECX: return __rcc_cpu_leaf(EXTENDED + 1, 0, ECX);
    case EXTENDED_EDX: return __rcc_cpu_leaf(EXTENDED + 1, 0, EDX);
    case VENDOR: return __rcc_cpuid(0, 0, EBX);
    case SAVED_STATE: {
        unsigned state = 0;
        if (__rcc_cpu_leaf(1, 0, ECX) & OS_SAVES_STATE)
            __asm__("xgetbv" : "=a"(state) : "c"(0) : "rdx");
        return state;
    }
    }
    unsigned signature = __rcc_cpu_leaf(1, 0, EAX), family = signature >> 8 & 15;
    unsigned model = (signature >> 4 & 15) | (signature >> 12 & 0xf0);
    return (family == 15 ? family + (signature >> 20 & 255) : family) << 8 | model;
}

/* Each word is asked for once, since a hypervisor takes long to answer. Threads that race store the
   same value. No constructor is needed, so this works in an ifunc resolver too. */
ROUTINE unsigned __rcc_cpu_word(int which) {
    static volatile word known[WORD_COUNT];
    if (!known[which])
        known[which] = (word)1 << 32 | __rcc_cpu_ask(which);
    return known[which];
}
