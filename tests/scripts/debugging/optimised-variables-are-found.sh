# targets: x86_64 aarch64 powerpc
# gdb finds the variables of optimised code in registers, cells and pieces. One marked `~` may be gone.
debug() {
    if [[ -z $RUN ]]; then
        gdb -nx -batch program -ex starti -x commands
        return
    fi
    rm -f stub
    $RUN -g "$PWD/stub" ./program >&2 &
    until [[ -S stub ]]; do
        kill -0 $!
        sleep 0.05
    done
    gdb-multiarch -nx -batch program -ex "set sysroot /usr/$TRIPLE" -ex "target remote $PWD/stub" -x commands
    wait
}

# The stops, in the order in which they are reached.
stops() { for name in first value pair index a0 row list chosen; do sed -n "s|.*stop(); // \($name \)|\1|p" main.c; done; }

printf '%s\n' 'tbreak arguments' continue 'break stop' >commands
while IFS=';' read -ra facts; do
    printf '%s\n' continue up >>commands
    for fact in "${facts[@]}"; do
        read -r name relation value <<<"$fact"
        printf '%s\n' "echo $name is\\040" "output $name" 'echo \n' >>commands
        echo "$name is $value" >>expected
        [[ $relation == = ]] || echo "s/^$name is <optimized out>\$/$name is $value/" >>excuses
    done
    [[ ${facts[0]} != value* ]] || echo backtrace >>commands
done < <(stops)
printf '%s\n' continue >>commands

variants=('-O2 -g')
[[ -n $RUN ]] || variants+=('-O1 -gdwarf-4 -fstack-protector-all' '-Os -g -gsplit-dwarf')
[[ $TRIPLE != powerpc* ]] || variants+=('-O2 -gdwarf-4 -gsplit-dwarf')
for options in "${variants[@]}"; do
    $CC $options main.c -o program
    shows 'No errors' llvm-dwarfdump-19 --verify program
    debug >log 2>&1 || true
    grep -E '^[^ ]+ is ' log | sed -e "s/ '.*'\$//" >found
    { head -n -5 found && tail -n 5 found | sed -f excuses; } | diff expected -
    shows 'reakpoint 1, arguments \(first=7, narrow=-3 .*, wide=4294967298, ratio=2.5, unused=' cat log
    shows '^#1 .*scaled \(value=7, factor=3\) at main.c:13' cat log
    shows '^#2 .*arguments \(first=7, .* at main.c:20' cat log
    shows 'exited normally' cat log
done
