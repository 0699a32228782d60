# A header may fail only if gcc refuses it too, as it does those that are not meant to stand alone.
compiled=0
for header in $(dpkg -L libc6-dev | grep '/include/.*\.h$' | grep -v '/bits/\|/gnu/\|/finclude/'); do
    echo "#include <${header#/usr/include/}>" > header.c
    for options in '' '-D_GNU_SOURCE -D_FORTIFY_SOURCE=2 -O1'; do
        if $CC $options -c header.c 2> messages; then
            compiled=$((compiled + 1))
        elif gcc $options -fsyntax-only header.c 2> /dev/null; then
            cat messages
            exit 1
        fi
    done
done
[ "$compiled" -gt 400 ]
