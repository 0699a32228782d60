/* What a probe reads and writes. SIDE is `ours` or `theirs`. */

struct block {
    _Alignas(64) unsigned char arguments[64][64];
    int indices32[16];
    long long indices64[8];
    unsigned char memory[2048];
    unsigned char result[64];
};

#define JOIN(side, name) side##name
#define NAMED(side, name) JOIN(side, name)
#define PROBE(name) void NAMED(SIDE, name)(struct block *b)
