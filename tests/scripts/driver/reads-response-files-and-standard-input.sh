printf '\xef\xbb\xbf-E -P\r\n"-DA=two words" @inner\r\n' >outer
printf '%s' "-DB=\\\"q\\\" 'a file.c'" >inner
echo 'A B' >'a file.c'
prints 'two words "q"' $CC @outer
echo @loop >loop
fails "does 'loop' name itself" $CC @loop
fails "cannot read '@absent'" $CC @absent

echo 'int main(void) { return 0; }' | $CC -x c - -x none -o piped
./piped
cp 'a file.c' text.txt
prints '1 B' $CC -E -P -Wp,-DA,-DB -Xpreprocessor -UB -xc text.txt
fails "does not compile 'c\+\+'" $CC -x c++ text.txt
