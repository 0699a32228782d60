// flags: -std=c23
int object;
constexpr unsigned char largest = 255;
constexpr float half = 0.5;
constexpr int *null = nullptr;
constexpr int fraction = 1.5; // error: cannot hold exactly
constexpr unsigned negative = -1; // error: cannot hold exactly
constexpr struct { signed char small; } large = {300}; // error: cannot hold exactly
constexpr float tenth = 0.1; // error: cannot hold exactly
constexpr int *address = &object; // error: cannot hold exactly
constexpr volatile int changing = 1; // error: cannot be volatile
constexpr int function(void); // error: cannot be 'constexpr'
constexpr int empty; // error: needs an initializer
auto *pointer = &object;
auto *number = 1; // error: cannot infer its type from 'int'
