macros() {
    "$@" -dM -E -xc /dev/null | grep -E ' __(PI[CE]|NO_INLINE|OPTIMIZE|NO_MATH|SSP|EXCEPTIONS|ROUNDING|SUPPORT_SNAN)' | sort | xargs
}
for options in -fpic -fpie '-fpic -fPIE' '-fPIC -fno-pie' \
    '-O2 -fno-inline' -O00 -Ofast '-Ofast -O2' '-fmath-errno -Ofast' '-fmath-errno -ffast-math' \
    -frounding-math -fsignaling-nans -fstack-protector-explicit '-fstack-protector-all -fno-stack-protector'; do
    same "$(macros $CC $options)" "$(macros $GCC $options)"
done
