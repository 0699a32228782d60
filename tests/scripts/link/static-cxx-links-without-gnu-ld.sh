source "$TESTS/scripts/link/linkers.bash"
# libstdc++ has many copies of its groups of sections.
printf '%s\n' '#include <iostream>' 'int main() { try { throw 7; } catch (int value) { std::cout << value; } }' >main.cc
g++ -c main.cc
alone -static main.o -lstdc++ -lm
prints 7 ./a.out
