#define here __LINE__
#define same(x) x
__LINE__ here __FILE_NAME__ __INCLUDE_LEVEL__
#line 100
__LINE__
#define number 7
#line number "dir/other \"name\".c"
here __FILE__
# 50 "marked.c"
__LINE__ __FILE__
#define twice(x) x x
__COUNTER__ twice(__COUNTER__) __COUNTER__
