// Square and cube roots.
#include "generic.h"

OVERLOAD real sqrt(real x) { return square_root(x); }

#if IS_FLOAT
OVERLOAD real __relaxed_sqrt(real x) {
    if (!ESTIMATES_DIVISION)
        return square_root(x);
    mask tiny = x < CLEAR_OF_DENORMALS;
    real root = loose_root(choose(tiny, x * 0x1p64f, x));
    return choose(x == INFINITY, x, choose(tiny, root * 0x1p-32f, root));
}
#endif

OVERLOAD real rsqrt(real x) {
    if (!__has_math_instructions())
        return 1 / square_root(x);
    real estimate = LOWERED(__cpu_rsqrt)(x), error = multiply_add(-x * estimate, estimate, 1);
    // At zero and infinity the error is a NaN, and the estimate is right.
    error = choose(error < 1, error, 1);
    return multiply_add(root_correction(error) * estimate, error, estimate);
}

OVERLOAD real cbrt(real x) {
    real e, m = split(magnitude(x), &e);
    real n = nearest_product(e, 1.0 / 3), rest = multiply_add(n, -3, e);
    real w = m * power_of_two(rest);
    // A parabola through 2^(-rest / 3), for the three values that rest can have.
    real factor = multiply_add(rest, multiply_add(rest, 0.0268107879394865, -0.2331102619553867), 1);
    real inverse = POLYNOMIAL(CBRT, m) * factor, root = w * inverse * inverse;
    // The true root is root (1 - d)^(-2/3).
    real d = multiply_add(-root, inverse, 1);
    real series = multiply_add(d, BY_TYPE(5.0 / 9, multiply_add(d, 40.0 / 81, 5.0 / 9)), 2.0 / 3);
    root = multiply_add(root * d, series, root) * power_of_two(n);
    return choose(is_finite(e), with_sign(root, x), x + x);
}

HELPER real sum_of_squares(real x, real y) { return multiply_add(x, x, y * y); }

OVERLOAD real hypot(real x, real y) {
    real sum = sum_of_squares(x, y), result = loose_root(sum);
    mask extreme = !((sum >= CLEAR_OF_DENORMALS) & (sum < INFINITY));
    if (RARELY(extreme)) {
        real n = choose(sum < 1, BY_TYPE(100, 600), BY_TYPE(-100, -600)), factor = power_of_two(n);
        real rescued = square_root(sum_of_squares(x * factor, y * factor)) * power_of_two(-n);
        mask infinite = (magnitude(x) == INFINITY) | (magnitude(y) == INFINITY);
        result = choose(infinite, INFINITY, choose(extreme, rescued, result));
    }
    return result;
}
