package main

import "math/big"

// precision is enough for erfc(27.5), which is 2^-1096, as the difference of two sums.
const precision = 1280

// number is an immutable real of high precision.
type number struct{ *big.Float }

func fresh() *big.Float { return new(big.Float).SetPrec(precision) }

func exactly(x float64) number { return number{fresh().SetFloat64(x)} }

func (x number) plus(y number) number  { return number{fresh().Add(x.Float, y.Float)} }
func (x number) minus(y number) number { return number{fresh().Sub(x.Float, y.Float)} }
func (x number) times(y number) number { return number{fresh().Mul(x.Float, y.Float)} }
func (x number) over(y number) number  { return number{fresh().Quo(x.Float, y.Float)} }
func (x number) negated() number       { return number{fresh().Neg(x.Float)} }

func (x number) float() float64 {
	f, _ := x.Float64()
	return f
}

// series sums 1 + c₁x + c₂x² + ..., where ratio gives cₖ/cₖ₋₁ as a fraction.
func series(x number, ratio func(k float64) (above, below float64)) number {
	sum, term := one, one
	for k := 1.0; term.Sign() != 0 && term.MantExp(nil) > sum.MantExp(nil)-precision; k++ {
		above, below := ratio(k)
		term = term.times(x).times(exactly(above)).over(exactly(below))
		sum = sum.plus(term)
	}
	return sum
}

var (
	one    = exactly(1)
	two    = exactly(2)
	ln2    = logNearOne(two)
	ln10   = ln(exactly(10))
	rootPi = number{fresh().Sqrt(atanRatio(one).times(exactly(4)).Float)}
)

// expRatio is (eˣ - 1) / x.
func expRatio(x number) number {
	return series(x, func(k float64) (float64, float64) { return 1, k + 1 })
}

func exp(x number) number { return one.plus(x.times(expRatio(x))) }

// sinhRatio is sinh(x) / x, where z is x². A negative z gives sin(x) / x.
func sinhRatio(z number) number {
	return series(z, func(k float64) (float64, float64) { return 1, 2 * k * (2*k + 1) })
}

// cosh is cosh(x), where z is x². A negative z gives cos(x).
func cosh(z number) number {
	return series(z, func(k float64) (float64, float64) { return 1, 2 * k * (2*k - 1) })
}

// atanhRatio is atanh(x) / x, where z is x².
func atanhRatio(z number) number {
	return series(z, func(k float64) (float64, float64) { return 2*k - 1, 2*k + 1 })
}

// asinRatio is asin(x) / x, where z is x².
func asinRatio(z number) number {
	return series(z, func(k float64) (float64, float64) { return (2*k - 1) * (2*k - 1), 2 * k * (2*k + 1) })
}

// atanRatio is atan(x) / x, where z is x². Euler's series converges at 1, too.
func atanRatio(z number) number {
	return series(z.over(one.plus(z)), func(k float64) (float64, float64) { return 2 * k, 2*k + 1 }).over(one.plus(z))
}

func logNearOne(x number) number {
	s := x.minus(one).over(x.plus(one))
	return two.times(s).times(atanhRatio(s.times(s)))
}

func ln(x number) number {
	mantissa := fresh()
	exponent := x.MantExp(mantissa)
	return logNearOne(number{mantissa}).plus(ln2.times(exactly(float64(exponent))))
}

// scaledErfc is exp(x²) erfc(x).
func scaledErfc(x number) number {
	z := x.times(x)
	sum := series(z, func(k float64) (float64, float64) { return 2, 2*k + 1 })
	return exp(z).minus(two.times(x).times(sum).over(rootPi))
}
