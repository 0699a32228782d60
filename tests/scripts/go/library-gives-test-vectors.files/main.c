// The vectors are those of RFC 1321, FIPS 180-4's examples, FIPS 197 and the CRC catalogue.
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include "check.h"

#define GO(name) __asm__(name) __attribute__((go_abi0))
// For the functions that some versions of Go have and others lack.
#define OPTIONAL_GO(name) __asm__(name) __attribute__((go_abi0, weak))

typedef struct { const void *data; long length, capacity; } slice;
typedef void block_function(void *state, slice blocks) __attribute__((go_abi0));

void md5(void *, slice) GO("md5.block");
void sha1(void *, slice) OPTIONAL_GO("sha1.blockAMD64");
void sha1_avx2(void *, slice) GO("sha1.blockAVX2");
void sha256(void *, slice) OPTIONAL_GO("sha256.block");
void sha256_avx2(void *, slice) OPTIONAL_GO("sha256.blockAVX2");
void sha512(void *, slice) OPTIONAL_GO("sha512.blockAMD64");
void sha512_avx2(void *, slice) GO("sha512.blockAVX2");
uint32_t crc32c(uint32_t, slice) GO("crc32.castagnoliSSE42");
uint32_t crc32(uint32_t, slice) GO("crc32.ieeeCLMUL");
void aes_expand(long rounds, const void *key, uint32_t *forward, uint32_t *back) GO("aes.expandKeyAsm");
void aes_encrypt(long rounds, const uint32_t *keys, void *to, const void *from) GO("aes.encryptBlockAsm");
void aes_decrypt(long rounds, const uint32_t *keys, void *to, const void *from) GO("aes.decryptBlockAsm");

// The Go variables that the assembly reads.
bool use_avx2 __asm__("sha256.useAVX2");
bool has_avx512 __asm__("internal/cpu.X86");
#include "sha512-constants.h"

enum byte_order { LITTLE, BIG };
static unsigned char message[1001000];

// Pads the message in blocks of sixteen words, and gives them.
static slice padded(long length, int word, enum byte_order order)
{
    long end = (length + 2 * word) / (16 * word) * (16 * word) + 16 * word;
    memset(message + length, 0, end - length);
    message[length] = 0x80;
    for (int i = 0; i < 8; i++)
        message[order == BIG ? end - 1 - i : end - 8 + i] = 8 * length >> 8 * i;
    return (slice){message, end, end};
}

static const char *hex(const void *words, int count, int word, enum byte_order order)
{
    static char text[129];
    for (int i = 0; i < count * word; i++)
        sprintf(text + 2 * i, "%02x", ((const unsigned char *)words)[order == BIG ? i ^ (word - 1) : i]);
    return text;
}

static slice million_letters(int word)
{
    memset(message, 'a', 1000000);
    return padded(1000000, word, BIG);
}

static void check_md5(void)
{
    uint32_t state[] = {0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476};
    for (int i = 0; i < 80; i++)
        message[i] = "1234567890"[i % 10];
    md5(state, padded(80, 4, LITTLE));
    CHECK_STR(hex(state, 4, 4, LITTLE), "57edf4a22be3c955ac49da2e2107b67a");
}

static void check_sha1(block_function *blocks)
{
    uint32_t state[] = {0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476, 0xc3d2e1f0};
    blocks(state, million_letters(4));
    CHECK_STR(hex(state, 5, 4, BIG), "34aa973cd4c4daa4f61eeb2bdbad27316534016f");
}

static void check_sha256(block_function *blocks)
{
    uint32_t state[] = {0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a,
                        0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19};
    blocks(state, million_letters(4));
    CHECK_STR(hex(state, 8, 4, BIG), "cdc76e5c9914fb9281a1c7e284d73e67f1809a48a497200e046d39ccc7112cd0");
}

static void check_sha512(block_function *blocks)
{
    uint64_t state[] = {0x6a09e667f3bcc908, 0xbb67ae8584caa73b, 0x3c6ef372fe94f82b, 0xa54ff53a5f1d36f1,
                        0x510e527fade682d1, 0x9b05688c2b3e6c1f, 0x1f83d9abfb41bd6b, 0x5be0cd19137e2179};
    blocks(state, million_letters(8));
    CHECK_STR(hex(state, 8, 8, BIG), "e718483d0ce769644e2e42c7bc15b4638e1f98b13b2044285632a803afa973eb"
                                     "de0ff244877ea60a4cb0432ce577c31beb009c5c2c49aa2e4eadb217ad8cc09b");
}

static void check_crc32(void)
{
    CHECK_EQ(~crc32c(~0u, (slice){"123456789", 9, 9}), 0xe3069283);
    // This one wants 64 bytes. Zeros before the message leave a state of zero as it is, and
    // inverting the message's first four bytes does what a state of all ones would.
    unsigned char bytes[64] = {[55] = ~'1', ~'2', ~'3', ~'4', '5', '6', '7', '8', '9'};
    CHECK_EQ(~crc32(0, (slice){bytes, 64, 64}), 0xcbf43926);
}

static void check_aes(long rounds, const char *expected)
{
    unsigned char key[32], block[16];
    uint32_t forward[60], back[60];
    for (int i = 0; i < 32; i++) {
        key[i] = i;
        block[i % 16] = 0x11 * (i % 16);
    }
    aes_expand(rounds, key, forward, back);
    aes_encrypt(rounds, forward, block, block);
    CHECK_STR(hex(block, 16, 1, BIG), expected);
    aes_decrypt(rounds, back, block, block);
    CHECK_STR(hex(block, 16, 1, BIG), "00112233445566778899aabbccddeeff");
}

int main(void)
{
    check_md5();
    check_sha1(sha1_avx2);
    if (sha1)
        check_sha1(sha1);
    check_sha256(sha256 ? sha256 : sha256_avx2);
    use_avx2 = true;
    if (sha256)
        check_sha256(sha256);
    check_sha512(sha512_avx2);
    if (sha512)
        check_sha512(sha512);
    check_crc32();
    check_aes(10, "69c4e0d86a7b0430d8cdb78070b4c55a");
    check_aes(12, "dda97ca4864cdfe06eaf70a0ec0d7191");
    check_aes(14, "8ea2b7ca516745bfeafc49904b496089");
}
