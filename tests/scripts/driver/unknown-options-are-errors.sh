# Configure scripts find out what a compiler supports from its exit status.
echo 'int probe;' >probe.c
$CC -c probe.c -pipe -O3 -Wshadow -Wno-invented -Werror=vla -fno-strict-aliasing -falign-functions=16
fails "unrecognized command-line option '-finvented'" $CC -c probe.c -finvented
fails "unrecognized command-line option '-Winvented'" $CC -c probe.c -Winvented
fails "unrecognized command-line option '-Werror=invented'" $CC -c probe.c -Werror=invented
shows "'-fno-rtti' is valid for C\+\+/ObjC\+\+ but not for C" $CC -c probe.c -fno-rtti
fails "did you mean '-pthread'" $CC -c probe.c -pthreda
fails "'-std=c\+\+17'" $CC -c probe.c -std=c++17
fails "missing FILE after '-o'" $CC -c probe.c -o
fails "is not C" $CC -c probe.cpp
