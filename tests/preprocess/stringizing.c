#define quote(x) #x
#define expand_and_quote(x) quote(x)
#define nothing
#define pair(a, b) a b
#define tight(a, b) [a-b]
quote(  a   +  b/**/c  )
quote("tab\t" '\\' '"' \n)
quote() quote(<: %>)
quote(first
second)
expand_and_quote(a nothing+b) expand_and_quote(pair(,x)y) expand_and_quote(tight( 1 , 2 ))
#define wide(x) L ## #x
wide(text)
