$CC --help | awk '/^  -/ { print $1 }' >options
test "$(wc -l <options)" -gt 50
while read -r option; do
    grep -qF -- "| \`$option" "$TESTS/../docs/options.md" || echo "$option"
done <options >missing
prints '' cat missing
