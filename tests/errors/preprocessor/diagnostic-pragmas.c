#if before
#endif
#pragma GCC diagnostic push
#pragma GCC diagnostic warning "-Wundef"
#if warned // warning: 'warned' is not defined
#endif
#pragma GCC diagnostic error "-Wundef"
#if refused // error: [-Werror=undef]
#endif
#pragma GCC diagnostic pop
#if after
#endif
int declared;
