/* Linked into every shared library. The address of __dso_handle identifies the library to
   __cxa_atexit, so that its exit handlers run when it is unloaded, while their code still exists. */

__attribute__((visibility("hidden"))) void *__dso_handle = &__dso_handle;

__attribute__((weak)) void __cxa_finalize(void *library);

__attribute__((destructor)) static void run_exit_handlers(void)
{
    if (__cxa_finalize)
        __cxa_finalize(__dso_handle);
}
