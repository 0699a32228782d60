#inclde <stddef.h> // error: invalid preprocessing directive 'inclde'
#include stddef.h // error: expected "FILENAME" or <FILENAME>, found 'stddef'
#line ten // error: expected a line number, found 'ten'
#embed "directives.c" size(1) // error: unknown embed parameter 'size'
#warning look here // warning: #warning look here
#error stop "now" // error: #error stop "now"
#pragma pack(3) // warning: ignoring malformed or unmatched '#pragma pack
#pragma scalar_storage_order big-endian // error: is not supported
#include "absent.h" // error: absent.h: No such file or directory
this is not read any more
