int mistakes(const char *name)
{
    return __builtin_cpu_supports("sse9")  // error: unknown feature 'sse9'
        + __builtin_cpu_is("z80")  // error: unknown processor 'z80'
        + __builtin_cpu_is(name);  // error: must be a string literal
}
