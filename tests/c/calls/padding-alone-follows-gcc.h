struct blank { int : 7; };
union with_zero_width { float value; int : 0; };
struct with_no_length { _Complex float value; int none[0]; };

long after_blanks(long, long, long, long, long, struct blank, struct blank, long);
float unwrap(union with_zero_width);
float imaginary(struct with_no_length);
