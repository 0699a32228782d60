# backtrace(), cancellation, C++ exceptions and valgrind all get through rcc's frames.
chain='with_dynamic_stack with_aligned_stack with_large_frame with_saved_registers main'
functions_in() { grep -oE 'with_[a-z_]+|\bmain\b' | head -5 | xargs; }
g++ -O2 -c throw.cpp

for level in -O0 -O1 '-O1 -fstack-clash-protection'; do
    $CC $level -c frames.c
    $CC $level backtrace.c frames.o -rdynamic -o backtrace
    same "$(./backtrace | functions_in)" "$chain"
    for kind in -pie -static; do
        $CC $level -pthread $kind cancel.c frames.o -o cancel
        prints 'cleaned up' ./cancel
    done
    $CC throw.o frames.o -lstdc++ -o throw
    prints '42 12345' ./throw
    $CC $level overrun.c frames.o -o overrun
    valgrind -q --log-file=log ./overrun
    same "$(functions_in <log)" "$chain"
done
