char zeros[1L << 40];
const char constant_zeros[1L << 40] = {0}; // error: take more than 2147483648 bytes
char huge[1L << 40] = {1}; // error: take more than 2147483648 bytes
char placed[1L << 40] __attribute__((section("mine"))) = {0}; // error: take more than 2147483648 bytes
char first[1L << 30] = {1};
char second[1L << 30] = {1}; // error: take more than 2147483648 bytes
char quarter[1L << 62] = {0};
char half[1L << 62] = {0}; // error: take more than 9223372036854775807 bytes
char *addresses[] = {[0 ... 1 << 23] = zeros}; // error: separate places
