# A daemon on the loopback interface compiles what the client has preprocessed.
source "$TESTS/scripts/build-systems/common.bash"
copy_tally
mv fixed-config.h config.h
port=$(/usr/bin/python3 -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])')

# Started as root, the daemon becomes another user, who must reach the compiler.
chmod 755 .
read -r program options <<<"$CC"
mkdir bin state
touch log
cp "$(command -v "$program")" bin/rcc
echo "$PWD/bin/rcc" >allowed
PATH=$PWD/bin:$PATH DISTCC_CMDLIST=$PWD/allowed distccd --daemon --no-detach --jobs 1 --lifetime 300 \
    --listen 127.0.0.1 --port "$port" --allow 127.0.0.1 --log-stderr --log-level info 2>log &
trap "kill $!" EXIT
until grep -q 'listening on' log; do kill -0 $! && sleep 0.05; done

export DISTCC_DIR=$PWD/state DISTCC_HOSTS=127.0.0.1:$port DISTCC_FALLBACK=0 DISTCC_SKIP_LOCAL_RETRY=1
for source in tally.c check.c; do
    distcc "$PWD/bin/rcc" $options -g -O2 -Wall -Werror -MD -c $source
done
$CC check.o tally.o -lm -o check
prints 2.5 ./check
shows 'tally\.h' cat check.d
shows "^Compilation directory is $PWD" gdb -nx -batch check -ex 'list tally_add' -ex 'info source'
shows 'COMPILE_OK.* tally\.c' cat log

echo 'int broken = absent;' >broken.c
fails "broken.c:1:14: error: .*'absent'" distcc "$PWD/bin/rcc" -c broken.c
