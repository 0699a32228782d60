#include "padding-alone-follows-gcc.h"
#include "check.h"

int main(void)
{
    static struct blank blank;
    CHECK_EQ(after_blanks(1, 2, 3, 4, 5, blank, blank, 77), 77);
    CHECK_DOUBLE(unwrap((union with_zero_width){2.5f}), 2.5);
    CHECK_DOUBLE(imaginary((struct with_no_length){1 + 3.5fi}), 3.5);
}
