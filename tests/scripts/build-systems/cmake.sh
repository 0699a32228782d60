# CMake identifies the compiler and its directories, and Ninja follows its dependency files.
source "$TESTS/scripts/build-systems/common.bash"
copy_tally
shows 'Detecting C compiler ABI info - done' \
    cmake -G Ninja -B 'build dir' -DCMAKE_BUILD_TYPE=RelWithDebInfo -DCMAKE_INSTALL_PREFIX="$PWD/prefix"
cd 'build dir'
shows 'IMPLICIT_INCLUDE_DIRECTORIES .*/usr/include"' cat CMakeFiles/*/CMakeCCompiler.cmake
shows "LIBRARY_ARCHITECTURE \"$($CC -dumpmachine)\"" cat CMakeFiles/*/CMakeCCompiler.cmake

ninja install
ctest --no-tests=error
prints 2.5 ../prefix/bin/check
made_by_rcc libtally.so.2
lacks 'private' nm -D libtally.so.2
shows 'no work to do' ninja
touch -d tomorrow ../tally.h
shows 'check\.c\.o' ninja -n
