// flags: -x assembler-with-cpp
#define SIZE 8
#define entry(name) name ## : mov #SIZE
# a comment, which isn't a directive
entry(start)
add $SIZE, %rax
