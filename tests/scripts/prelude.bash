# Read before each test script. A script fails at its first failing command; `! COMMAND` would not
# stop it, so what must not happen is checked with `fails`, `lacks` and `test !`.
set -Eeuo pipefail
trap 'echo "${BASH_SOURCE[0]}:$LINENO: failed: $BASH_COMMAND" >&2' ERR
export LC_ALL=C.UTF-8
unset MAKEFLAGS CARGO_MAKEFLAGS CFLAGS CPPFLAGS LDFLAGS LD_LIBRARY_PATH

# Ends the test, naming the line that called the check.
fault() {
    echo "${BASH_SOURCE[2]}:${BASH_LINENO[1]}: $1" >&2
    exit 1
}

# same ACTUAL EXPECTED
same() {
    [[ $1 == "$2" ]] || fault "got '$1', expected '$2'"
}

# prints EXPECTED COMMAND...: the command succeeds and prints exactly EXPECTED.
prints() {
    local printed
    printed=$("${@:2}") || fault "'${*:2}' failed: $printed"
    [[ $printed == "$1" ]] || fault "'${*:2}' printed '$printed', expected '$1'"
}

# shows PATTERN COMMAND...: the command succeeds, and a line that it prints matches PATTERN.
shows() {
    local printed
    printed=$("${@:2}" 2>&1) || fault "'${*:2}' failed: $printed"
    grep -Eq -- "$1" <<<"$printed" || fault "'${*:2}' did not print /$1/: $printed"
}

# lacks PATTERN COMMAND...: the command succeeds, and no line that it prints matches PATTERN.
lacks() {
    local printed
    printed=$("${@:2}" 2>&1) || fault "'${*:2}' failed: $printed"
    if grep -Eq -- "$1" <<<"$printed"; then fault "'${*:2}' printed /$1/: $printed"; fi
}

# fails PATTERN COMMAND...: the command exits with status 1, and its messages match PATTERN.
fails() {
    local printed status=0
    printed=$("${@:2}" 2>&1) || status=$?
    [[ $status == 1 ]] || fault "'${*:2}' exited with $status, expected 1: $printed"
    grep -Eq -- "$1" <<<"$printed" || fault "'${*:2}' did not print /$1/: $printed"
}

# files NAME...: the working directory holds just these, hidden files included.
files() {
    local present
    present=$(ls -A | xargs)
    [[ $present == "$*" ]] || fault "the directory holds '$present', expected '$*'"
}

# Writes hello.c, a program that prints "hello".
write_hello() {
    printf '#include <stdio.h>\nint main(void) { puts("hello"); return 0; }\n' >hello.c
}

# can_run OPTION: this processor has every feature that the -m option turns on. If it has not, the
# summary says so.
can_run() {
    features() { gcc "$1" -dM -E -xc /dev/null | grep -E '__(SS+E|AVX|FMA|BMI|F16C)' | sort; }
    test -z "$(comm -23 <(features "$1") <(features -march=native))" && return
    local name=${0#"$TESTS/"}
    echo "${name%.sh} with $1" >>"${RCC_NOT_RUN:-/dev/stderr}"
    return 1
}
