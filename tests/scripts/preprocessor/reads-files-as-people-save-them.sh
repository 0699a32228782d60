# However a file was saved, it gives the same tokens on the same lines, or a message that says why not.
cat >clean.c <<'END'
#define SUM(a, b) \
    a + b // a comment \
    that goes on
#if 0
skipped /* text */
#endif
SUM("one \
two", __LINE__) /* caf? */
END
tokens() { $CC -E -P "$1" | tr -d ' \n'; }
expected='"onetwo"+8'
prints "$expected" tokens clean.c

sed 's/$/\r/' clean.c >crlf.c
tr '\n' '\r' <clean.c >cr.c
{ printf '\xef\xbb\xbf'; cat clean.c; } >bom.c
sed 's/?/\xe9/' clean.c >latin1.c
sed 's/$/ \t/' clean.c >trailing-blanks.c
sed 's/^#/\f#\v/' clean.c >form-feeds.c
sed -z 's/\n/\r/3; s/\n/\r\n/4' clean.c >mixed.c
head -c -1 clean.c >no-last-newline.c
for file in crlf cr mixed bom latin1 trailing-blanks form-feeds no-last-newline; do
    prints "$expected" tokens $file.c
done

iconv -t UTF-16 clean.c >wide.c
fails 'wide.c.*UTF-16.*save it as UTF-8' $CC -E wide.c
