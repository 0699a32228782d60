void jumps(int n, double d) {
    break;                      // error: 'break' is not in a loop or switch
    case 1:;                    // error: 'case' is not in a switch statement
    switch (d) {}               // error: a switch needs an integer
    switch (n) {
    case 1:
    case 0 ... 2:               // error: duplicate case value 1
    case n:                     // error: case label is not an integer constant expression
    default:
    default:                    // error: multiple 'default' labels
        continue;               // error: 'continue' is not in a loop
    }
again:
again:                          // error: redefinition of label 'again'
    goto agian;                 // error: use of undeclared label 'agian'; did you mean 'again'?
    goto inside;                // error: cannot jump into the scope of a variably modified type
    {
        int sized[n];
    inside:
        goto inside;
    }
    goto within;                // error: cannot jump into a statement expression
    ({ within: goto again; });
    goto *n;                    // error: a computed 'goto' needs a pointer
}
