/* What a probe reads and writes. SIDE is `ours` or `theirs`. */

struct block {
    _Alignas(64) unsigned char arguments[64][64];
    int indices32[16];
    long long indices64[8];
    unsigned char memory[2048];
    unsigned char variables[64][64];
    unsigned char result[64];
};

/* gcc 12 miscompiles masks that it spills or widens, so its side keeps everything in memory. */
#ifdef IS_REFERENCE
#define VARIABLE volatile
#define INTERRUPT()
#define SET_INTEGER(variable, value) ({ volatile __auto_type narrow = value; variable = narrow; })
#else
#define VARIABLE
#define INTERRUPT() interrupt()
#define SET_INTEGER(variable, value) variable = value
#endif

/* A call that the compiler cannot see into. */
void interrupt(void);

/* Which of two NaNs survives depends on the order of the operands, and gcc may exchange them. */
#define SET_WITHOUT_NANS(variable, value) \
    ({ __auto_type lanes = value; variable = (typeof(variable))lanes & (typeof(variable))(lanes == lanes); })

#define JOIN(side, name) side##name
#define NAMED(side, name) JOIN(side, name)
#define PROBE(name) void NAMED(SIDE, name)(struct block *b)
