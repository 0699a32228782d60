source "$TESTS/scripts/link/linkers.bash"
write_hello
id() { embedded hello.c "$@" && readelf -n a.out | sed -n 's/.*Build ID: //p'; }
first=$(id)
same ${#first} 40
eu-elflint --gnu-ld --quiet a.out
same "$(id -Wl,--build-id=sha1)" "$first"
test "$(id -O1 -no-pie)" != "$first"
short=$(id -Wl,--build-id=md5)
same ${#short} 32
same "$(id -Wl,--build-id=none)" ''
