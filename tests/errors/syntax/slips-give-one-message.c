enum colour { RED GREEN, BLUE }; // error: expected ',' after this enumerator
int last = BLUE;

struct opaque;
void element(struct opaque *items) { items[0]; } // error: the incomplete type 'struct opaque'

void stray(int n)
{
    n = n @ 2; // error: stray '@'
}

int outer(void)
{
    int inner(void) { return 1; } // error: nested functions are not supported
    return inner();
}
