#def\
ine na\
me val\
ue
name 1\
2.\
5 "ab\
cd" +\
= <\
<\
= /\
* comment *\
/ after
// a comment that goes on \
hidden
'\\
n'
