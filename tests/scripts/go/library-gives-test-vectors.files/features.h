// In later versions of Go, CRC-32 looks for a feature at this offset in a variable.
enum { offsetX86HasAVX512VPCLMULQDQL = 0 };
