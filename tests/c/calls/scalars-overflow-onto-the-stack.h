double weigh(signed char a, float b, unsigned short c, double d, int e, float f, long long g, double h,
             const int *i, double j, _Bool k, double l, short m, float n, unsigned char o, double p,
             long long q, float r, long double s, int t, double u);
signed char low_byte(int value);
unsigned short low_half(int value);
float third(float value);
long double extended_sum(long double a, int b, long double c);
