int level = 1;
_Thread_local int per_thread = 10;
static _Thread_local int calls;

int hook(void) { return 1; }
__attribute__((visibility("hidden"))) int secret(void) { return 2; }
__attribute__((visibility("protected"))) int fixed(void) { return 3; }
int unlisted(void) { return 4; }

int digits(void) { return level * 1000 + hook() * 100 + secret() * 10 + fixed(); }
int count_call(void) { return per_thread + ++calls; }
void *address_of_digits(void) { return digits; }
