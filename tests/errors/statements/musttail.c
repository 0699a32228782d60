int callee(int);
void release(int *);

int not_a_call(int n) {
    __attribute__((musttail)) return callee(n) + 1;  // error: what is returned is not a call
}
long converted(int n) {
    [[gnu::musttail]] return callee(n);              // error: the callee's result has another type
}
int guarded(int n) {
    int held __attribute__((cleanup(release))) = n;
    [[clang::musttail]] return callee(n);            // error: a variable with a cleanup
}
void misplaced(int n) {
    __attribute__((musttail)) callee(n);             // error: applies only to a 'return' statement
}
