# Make finds a header whatever its name holds, and runs no part of a name.
printf 'all: main.o\nmain.o:\n\t@echo rebuilt\n-include main.d\n' >Makefile
for name in 'a b.h' 'cost$(shell touch ran).h' 'no#1.h' 'c:d.h'; do
    touch -t 200001010000 "$name"
    printf '#include "%s"\n' "$name" >main.c
    $CC -MMD -MP -c main.c
    make -q
    touch -d tomorrow "$name"
    shows rebuilt make
done
touch 'a;touch ran'
fails "cannot name .*';'" $CC -MMD -include 'a;touch ran' -c main.c
test ! -e ran
