int twice(int value)
{
    return value + missing; // error: 'missing'
}
