struct first { int a; }               // error: expected ';' after the definition of 'struct first'
struct second { int b c; int d; };    // error: expected ';' before 'c'
int table[] = {1, 2 3, {4}};          // error: expected '}' before '3'
int prototype(int a,, int b);         // error: expected the type of a parameter before ','
}                                     // error: this '}' closes nothing

int function(struct second s) {
    int x = 1                         // error: expected ';' after this
    x = (x + );                       // error: expected an expression before ')'
    if (x > ) {                       // error: expected an expression
        x = first_missing;            // error: use of undeclared identifier 'first_missing'
    } else {
        x = 2;
    }
    for (x = 0; x < ; x++) {          // error: expected an expression before ';'
        x--;
    }
    x = s.d @ ;                       // error: stray '@' in the program
    return function(s;                // error: expected ',' or ')' before ';'
}

int still_checked = undeclared;       // error: use of undeclared identifier 'undeclared'
