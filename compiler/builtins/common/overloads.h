// The tables from which overloads are made.
//
// A table FOR_X(M, args...) calls M(args..., x) for each of its members x. Tables nest, with the
// outermost member first, and the length of a scalar is empty:
//
//   #define TWICE(name, T, N) OVERLOAD T##N name(T##N x) { return x + x; }
//   FOR_FLOATS(FOR_LENGTHS, TWICE, twice)
//
// A table cannot nest in itself, and FOR_LENGTHS is never the outermost of several.
#pragma once

#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

#define OVERLOAD __attribute__((overloadable))
#define HELPER static inline __attribute__((overloadable, always_inline, unused))
// The vectorizer calls such a function for one lane after another, and still widens the code around it.
#define NOINLINE static __attribute__((noinline))

#define PASTE(a, b) a##b
#define JOIN(a, b) PASTE(a, b)
#define UNWRAP(...) __VA_ARGS__

// clang-format off
#define FOR_VECTOR_LENGTHS(M, ...) \
  M(__VA_ARGS__ __VA_OPT__(,) 2) \
  M(__VA_ARGS__ __VA_OPT__(,) 3) \
  M(__VA_ARGS__ __VA_OPT__(,) 4) \
  M(__VA_ARGS__ __VA_OPT__(,) 8) \
  M(__VA_ARGS__ __VA_OPT__(,) 16)
#define FOR_LENGTHS(M, ...) M(__VA_ARGS__ __VA_OPT__(,)) FOR_VECTOR_LENGTHS(M, __VA_ARGS__)

#define FOR_SIGNED(M, ...) \
  M(__VA_ARGS__ __VA_OPT__(,) char) \
  M(__VA_ARGS__ __VA_OPT__(,) short) \
  M(__VA_ARGS__ __VA_OPT__(,) int) \
  M(__VA_ARGS__ __VA_OPT__(,) long)
#define FOR_UNSIGNED(M, ...) \
  M(__VA_ARGS__ __VA_OPT__(,) uchar) \
  M(__VA_ARGS__ __VA_OPT__(,) ushort) \
  M(__VA_ARGS__ __VA_OPT__(,) uint) \
  M(__VA_ARGS__ __VA_OPT__(,) ulong)
#define FOR_FLOATS(M, ...) \
  M(__VA_ARGS__ __VA_OPT__(,) half) \
  M(__VA_ARGS__ __VA_OPT__(,) float) \
  M(__VA_ARGS__ __VA_OPT__(,) double)
#define FOR_INTEGERS(M, ...) FOR_SIGNED(M, __VA_ARGS__) FOR_UNSIGNED(M, __VA_ARGS__)
#define FOR_TYPES(M, ...) FOR_INTEGERS(M, __VA_ARGS__) FOR_FLOATS(M, __VA_ARGS__)

// The address spaces that a built-in may write to, and those that it may read.
#define FOR_WRITABLE_SPACES(M, ...) \
  M(__VA_ARGS__ __VA_OPT__(,) global) \
  M(__VA_ARGS__ __VA_OPT__(,) local) \
  M(__VA_ARGS__ __VA_OPT__(,) private) \
  M(__VA_ARGS__ __VA_OPT__(,) generic)
#define FOR_SPACES(M, ...) FOR_WRITABLE_SPACES(M, __VA_ARGS__) M(__VA_ARGS__ __VA_OPT__(,) constant)

// What is known of each element type: its bits, and the integers of that size.
#define TRAITS_char   8,  char,  uchar
#define TRAITS_uchar  8,  char,  uchar
#define TRAITS_short  16, short, ushort
#define TRAITS_ushort 16, short, ushort
#define TRAITS_half   16, short, ushort
#define TRAITS_int    32, int,   uint
#define TRAITS_uint   32, int,   uint
#define TRAITS_float  32, int,   uint
#define TRAITS_long   64, long,  ulong
#define TRAITS_ulong  64, long,  ulong
#define TRAITS_double 64, long,  ulong
// clang-format on

#define PICK(column, row) column(row)
#define FIRST(a, b, c) a
#define SECOND(a, b, c) b
#define THIRD(a, b, c) c

#define BITS(T) PICK(FIRST, JOIN(TRAITS_, T))
#define SIGNED(T) PICK(SECOND, JOIN(TRAITS_, T))
#define UNSIGNED(T) PICK(THIRD, JOIN(TRAITS_, T))

// VECTOR(SIGNED(float), 4) is int4.
#define VECTOR(T, N) JOIN(T, N)

// BY_LENGTH picks one of two token sequences, by whether N is the length of a scalar.
#define BY_LENGTH(N, scalar, vector) PICK(THIRD, JOIN(SCALAR_MARK, N)(scalar, vector))
#define SCALAR_MARK(scalar, vector) , , scalar
#define SCALAR_MARK2(scalar, vector) , , vector
#define SCALAR_MARK3 SCALAR_MARK2
#define SCALAR_MARK4 SCALAR_MARK2
#define SCALAR_MARK8 SCALAR_MARK2
#define SCALAR_MARK16 SCALAR_MARK2

// CONVERT converts each element of x to T, as a C cast does.
#define CONVERT(T, N, x) BY_LENGTH(N, ((T)(x)), __builtin_convertvector((x), VECTOR(T, N)))

// AS reinterprets the bits of x. A scalar narrower than int must first be cast back to its size.
#define AS(T, N, x) __builtin_astype((x), VECTOR(T, N))

// SPLAT is the scalar x, converted to T, in each of N elements.
#define SPLAT(T, N, x) ((VECTOR(T, N))((T)(x)))

// IS_THREE(N) is the word yes or no.
#define IS_THREE(N) SECOND_OF(JOIN(THREE_MARK, N), no, )
#define THREE_MARK3 , yes
#define SECOND_OF(...) SECOND_OF_LIST(__VA_ARGS__)
#define SECOND_OF_LIST(first, second, ...) second

// ASSIGN stores the variable x at a pointer to T##N. An assignment of 3 elements would also store an
// undefined fourth.
#define ASSIGN(space, T, N, to, x) JOIN(ASSIGN_, IS_THREE(N))(((space T *)to), to, x)
#define ASSIGN_no(elements, to, x) *to = x
#define ASSIGN_yes(elements, to, x) elements[0] = x.s0, elements[1] = x.s1, elements[2] = x.s2
