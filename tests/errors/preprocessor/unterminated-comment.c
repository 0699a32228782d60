int declared;
// error +1: unterminated comment
/* never closed
