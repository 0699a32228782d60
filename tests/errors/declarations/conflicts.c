int value;
long value;                           // error: conflicting types for 'value': 'long', but it was 'int'
int defined = 1;
int defined = 2;                      // error: redefinition of 'defined'
int function(int);
int function(char *);                 // error: conflicting types for 'function': 'int (char *)', but it was 'int (int)'
int promoted();
int promoted(short);                  // error: conflicting types
int exported(void);
static int exported(void);            // error: static declaration of 'exported' follows a non-static one
static int hidden;
int hidden;                           // error: non-static declaration of 'hidden' follows a static one
extern int shared;
extern _Thread_local int shared;      // error: disagree on whether it is thread-local
typedef int name;
typedef int name;
typedef char *name;                   // error: typedef 'name' is redefined as 'char *'; it was 'int'
int name;                             // error: redefinition of 'name'
enum { A, A };                        // error: redefinition of 'A'
void body(void) {}
void body(void) {}                    // error: redefinition of 'body'
void parameters(int a, int a);        // error: redefinition of 'a'
void shadows(int a) { int a; }        // error: redefinition of 'a'
int renamed(void) __attribute__((alias("nowhere")));  // error: which this file does not define
struct never tentative;               // error: has the incomplete type 'struct never'
