register long kept asm("r12");

long *address(void)  // error: takes the address of a global register variable
{
    return &kept;
}
