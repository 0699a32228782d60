#include <ruby.h>

#include "tally.h"

static VALUE add(VALUE self, VALUE value)
{
    tally_add(NUM2DBL(value));
    return rb_ary_new_from_args(2, rb_str_new_cstr("root"), DBL2NUM(tally_root()));
}

void Init_tally(void) { rb_define_module_function(rb_define_module("Tally"), "add", add, 1); }
