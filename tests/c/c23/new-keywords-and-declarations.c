// flags: -std=c23
#include <stdarg.h>
#include <stddef.h>

#include "check.h"

constexpr int count = 1'0 + 0b11;
constexpr struct { int a; double b; } pair = {2, 0.5};
static int sized[count + pair.a];
enum byte : unsigned char { LOW, HIGH = 255 };
enum forward : long;
enum big { SMALL = 1, LARGE = 1LL << 40 };
static_assert(sizeof(enum byte) == 1 && sizeof(enum forward) == sizeof(long));

[[nodiscard, gnu::noinline]] static int second(int, [[maybe_unused]] int value) { return value; }

static int first_of(...) {
    va_list list;
    va_start(list);
    int value = va_arg(list, int);
    va_end(list);
    return value;
}

static int *counter(void) { return &(static int){5}; }

int main(void) {
    auto inferred = 1.5f;
    const auto decayed = sized;
    typeof(inferred) same = 2;
    typeof_unqual(const int) writable = 1;
    nullptr_t null = nullptr;
    int *pointer = null, n = 3;
    int cleared[n] = {};
    struct { int a, b; } empty = {};

    CHECK_TYPE(inferred + same, float);
    CHECK_TYPE(&decayed, int *const *);
    CHECK_TYPE(true, bool);
    CHECK_TYPE(HIGH, enum byte);
    CHECK_TYPE(u8"x"[0] + 0, int);
    CHECK_TYPE(u8'x', unsigned char);
    CHECK_EQ(sizeof SMALL, 8);
    CHECK_EQ(sizeof sized, 15 * sizeof(int));
    CHECK(++writable == 2 && pointer == nullptr && !null);
    CHECK(cleared[0] == 0 && cleared[2] == 0 && empty.b == 0);
    CHECK_EQ(second(1, 2) + first_of(7), 9);
    CHECK(++*counter() == 6 && *counter() == 6);
    switch (n) {
    case count - 10:
        n = 0;
        [[fallthrough]];
    default:
        int after_label = n;
        CHECK_EQ(after_label, 0);
    case 99:
    }
    return 0;
}
