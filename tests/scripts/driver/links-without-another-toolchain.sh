# With nothing on PATH, one command makes a position-independent program and leaves nothing else.
write_hello
PATH= $CC hello.c
prints hello ./a.out
files a.out hello.c
shows 'Position-Independent' readelf -h a.out
