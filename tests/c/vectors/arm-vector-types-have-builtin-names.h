#pragma GCC system_header

__attribute__((__aarch64_vector_pcs__)) __Float32x4_t fixed_float(__Float32x4_t);
__SVFloat32_t scalable_float(__SVFloat32_t, __SVBool_t);
__SVFloat64_t scalable_double(__SVFloat64_t, __SVBool_t);
