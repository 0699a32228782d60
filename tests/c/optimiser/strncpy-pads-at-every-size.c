// levels: -O1 -O2 -Os
#include <string.h>

#include "check.h"

static char line[400];

__attribute__((noipa)) int count_zeros(void) {
    int zeros = 0;
    for (int i = 0; i < sizeof line; i++) zeros += !line[i], line[i] = 1;
    return zeros;
}

#define PADS(size) strncpy(line, "abc", size); CHECK_EQ(count_zeros(), size - 3)

int main(void) {
    count_zeros();
    PADS(4);
    PADS(48);
    PADS(100);
    PADS(300);
}
