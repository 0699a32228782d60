/* C for which compilers use many kinds of instruction, directive and relocation. */
extern int outside(int), counter;
extern void release(int *), vanished(void) __attribute__((weak));
extern _Thread_local int shared_slot;
static _Thread_local int own_slots[4] = {1, 2};
_Thread_local long exported_slot;
static char zeros[100];
const char *const names[] = {"first", "sec\"ond\n", "\377\1"};
int (*handler)(int) = outside;
int tentative __attribute__((common));
long double precise = 1.1L;

__attribute__((constructor)) static void start(void) { zeros[counter]++; }
__attribute__((visibility("hidden"))) int slots(int i) { return shared_slot + own_slots[i]++ + exported_slot; }
int same_slots(int) __attribute__((alias("slots")));
char *buffer(void) { return vanished ? zeros : zeros + 7; }

int choose(int key)
{
    switch (key) {
    case 0: return outside(4);
    case 1: return outside(counter) * 3;
    case 2: return handler(9) / 7;
    case 3: return names[counter][0];
    case 4: return counter & 0xff0;
    case 5: return counter << 9 | (unsigned)counter >> 23;
    case 7: return __builtin_popcount(counter) + __builtin_bswap32(key);
    default: __builtin_trap();
    }
}

int cleans_up(int n)
{
    int held __attribute__((cleanup(release))) = n;
    int sized[n];
    release(sized);
    return __builtin_expect(outside(held), 0) ? outside(1) : 0;
}

void scale(float *restrict to, const float *restrict from, const int *order)
{
    for (int i = 0; i < 256; i++)
        to[i] = from[i] > 0 ? from[order[i]] * 1.5f + to[i] : 0;
}

long widen(const unsigned char *bytes)
{
    long sum = 0;
    for (int i = 0; i < 128; i++)
        sum += bytes[i] * 3;
    return sum;
}

double convert(int whole, unsigned long long wide, float narrow) { return whole / (double)wide - (int)narrow + 0.1; }
long double extend(long double x, int n) { return n < x ? precise / x : x - n; }
int exchange(int *place, int old) { return __sync_val_compare_and_swap(place, old, __sync_fetch_and_add(place, 2)); }

struct block { long words[40]; };
void copy(struct block *to, const struct block *from) { to[0] = *from, to[1] = (struct block){0}; }
