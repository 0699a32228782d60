# A Python extension is built with the options that Debian's Python was built with, and then called.
source "$TESTS/scripts/build-systems/common.bash"
copy_tally
mv fixed-config.h config.h
only_tools /usr/bin/python3
PATH=$PWD/tools python3 setup.py build_ext --inplace
made_by_rcc tally.*.so
prints "{'root': 2.5}" tools/python3 -c 'import tally; tally.add(4); print(tally.add(2.25))'
fails 'TypeError' tools/python3 -c 'import tally; tally.add("four")'
