/* Assertions for the test programs. The first one that fails prints its place and exits with 1. */
#ifndef CHECK_H
#define CHECK_H

int printf(const char *, ...);
int strcmp(const char *, const char *);
void exit(int);

#define CHECK_FAIL(format, ...) (printf("%s:%d: " format "\n", __FILE__, __LINE__, __VA_ARGS__), exit(1))

#define CHECK(condition) ((condition) ? (void)0 : CHECK_FAIL("%s is false", #condition))

/* Whether this x86 processor has the feature. If it has not, the summary says so. */
#define CAN_RUN(feature) (__builtin_cpu_supports(feature) || printf("not run: %s\n", feature) < 0)

/* Integers, compared as 64-bit values. */
#define CHECK_EQ(actual, expected)                                                                 \
    do {                                                                                           \
        long long check_actual = (actual), check_expected = (expected);                            \
        if (check_actual != check_expected)                                                        \
            CHECK_FAIL("%s is %lld, expected %lld", #actual, check_actual, check_expected);        \
    } while (0)

/* Floating values, compared exactly as doubles. */
#define CHECK_DOUBLE(actual, expected)                                                             \
    do {                                                                                           \
        double check_actual = (actual), check_expected = (expected);                               \
        if (check_actual != check_expected)                                                        \
            CHECK_FAIL("%s is %.17g, expected %.17g", #actual, check_actual, check_expected);      \
    } while (0)

#define CHECK_STR(actual, expected)                                                                \
    do {                                                                                           \
        const char *check_actual = (actual), *check_expected = (expected);                         \
        if (strcmp(check_actual, check_expected) != 0)                                             \
            CHECK_FAIL("%s is \"%s\", expected \"%s\"", #actual, check_actual, check_expected);    \
    } while (0)

#define CHECK_TYPE(expression, type)                                                               \
    _Static_assert(_Generic((expression), type: 1, default: 0), #expression " is not " #type)

#endif
