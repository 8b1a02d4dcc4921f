// What a built-in may ask the backend, which answers with constants before it inlines.
#pragma once

__attribute__((const)) bool __has_fma(void), __has_math_instructions(void), __has_fast_division(void);

// Whether the kernel treats denormal floats and doubles as zero. So do the steps within a built-in, which
// must then keep clear of them to get a normal result right.
__attribute__((const)) bool __flushes_denormals(void);
