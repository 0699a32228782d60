// In the output, neighbours from different places never read as one token.
#define same(x) x
#define minus -
#define nothing
-minus same(a)b same(1).5 same(<)< same(/)*x same(L)"s" +nothing+ same(.)5
