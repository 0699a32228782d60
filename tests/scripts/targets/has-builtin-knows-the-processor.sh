# targets: x86_64 aarch64 powerpc
declare -A expected=([x86_64]='1 0 0' [aarch64]='0 1 0' [powerpc]='0 0 1')
echo '__has_builtin(__builtin_cpu_is) __has_builtin(__builtin_aarch64_get_fpcr) __has_builtin(__builtin_ppc_mftb)' > ask.c
same "$($CC -E -P ask.c | xargs)" "${expected[${TRIPLE%%-*}]}"
