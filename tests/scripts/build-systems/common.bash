# What the tests of build systems share.

# Copies the sources of the sample library into the working directory.
copy_tally() {
    cp "$TESTS"/scripts/build-systems/tally.files/* .
}

# made_by_rcc FILE: the file's debugging information names rcc, and no other C compiler.
made_by_rcc() {
    shows 'DW_AT_producer.*rcc' readelf --debug-dump=info --dwarf-depth=1 "$1"
    lacks 'DW_AT_producer.*GNU C' readelf --debug-dump=info --dwarf-depth=1 "$1"
}

# only_tools NAME...: makes the directory `tools`, a PATH with just these programs.
only_tools() {
    local name
    mkdir tools
    for name; do ln -s "$(command -v "$name")" tools; done
}
