# A Ruby extension is probed for and built with the options of Debian's Ruby, and then called.
source "$TESTS/scripts/build-systems/common.bash"
copy_tally
ruby extconf.rb
shows "^\"?.*$CC -o conftest" cat mkmf.log
make
made_by_rcc tally.so
prints '["root", 2.5]' ruby -I. -rtally -e 'Tally.add(4); p Tally.add(2.25)'
fails 'TypeError' ruby -I. -rtally -e 'Tally.add("four")'
