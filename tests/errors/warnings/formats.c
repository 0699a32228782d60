// flags: -Wall
#include <inttypes.h>
#include <stdio.h>

void report(int level, const char *format, ...) __attribute__((format(printf, 2, 3)));

void formats(long number, size_t size, float real, uint64_t wide, char *text, short *half) {
    printf("%d", number);             // warning: format '%d' expects 'int', but the argument has type 'long'
    printf("%s", number);             // warning: format '%s' expects 'char *'
    printf("%f %d", real);            // warning: format '%d' has no matching argument
    printf("%s", text, text);         // warning: this argument is not used by the format
    printf("%y", text);               // warning: invalid conversion '%y'
    report(1, "%*s", size, text);     // warning: format '%*s' expects 'int'
    scanf("%d", half);                // warning: format '%d' expects 'int *', but the argument has type 'short *'
    printf("%-8ld %zu %.*f %" PRIx64 " %p %hd %c 100%%", number, size, 2, real, wide, text, *half, *text);
    printf("%2$s %1$ld", number, text);
    sscanf(text, "%*d %hd %9[^]x] %f", half, text, &real);
}
