#endif // error: #endif without #if
#else // error: #else without #if
#if // error: expected a value, found end of line
#elif 1 2 // error: expected an operator, found '2'
#elif 1 / 0 // error: division by zero in #if
#elif 1.5 // error: '1.5' is not an integer constant
#elif 99999999999999999999 // error: is too large for any integer type
#elif (1 // error: expected ')', found end of line
#elif defined // error: expected a macro name after 'defined'
#elif VERSION(3) // error: function-like macro 'VERSION' is not defined
#else
#else // error: #else after #else
#endif
int declared;
#ifdef anything // error: unterminated conditional directive
