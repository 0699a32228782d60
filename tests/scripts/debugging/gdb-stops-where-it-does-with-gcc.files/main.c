static _Thread_local int outer = 5;

static int old(count, ratio, plain)
short count;
float ratio;
{
    return count + ratio + plain;
}

static int factorial(int n)
{
    if (n <= 1)
        return 1;
    int rest = factorial(n - 1);
    return n * rest;
}

static void empty(void)
{
}

int main(int argc, char **argv)
{
    register int kept = 9;
    int i = old(3, 2.5f, -5);
    while (i < 2) {
        i++;
        if (i == 1)
            continue;
        switch (i) {
        case 1:
            kept++;
            break;
        case 2:
            kept--;
        default:
            break;
        }
    }
    do {
        i--;
    } while (i);
    empty();
    i = factorial(2);
    return kept + outer - i - 11;
}
