extern int tentative;
int counter = 100, table[] = {10, 20, 30};
static int private = 2;
static int helper(void) { return 20; }

int other_sum(void) { return private + helper() + counter + tentative; }
