package main

import "math"

// polynomial describes one approximation.
type polynomial struct {
	name, meaning           string
	floatTerms, doubleTerms int
	low, high               float64
	function                func(x number) number
	// weight turns an error of the polynomial, whose value at x is p, into one of the built-in's result.
	weight func(x, p float64) float64
}

// The ranges of reduced arguments. They have room for a quotient that rounding has moved by one.
const (
	halfLn2    = math.Ln2 / 2 * 1.001
	halfLog2   = halfLn2 / math.Ln10
	halfPi     = math.Pi / 2 * 1.004
	quarterPi  = math.Pi / 4 * 1.016
	logSquared = 0.04 // ((m - 1) / (m + 1))², for m from 3/4 to 3/2
)

var polynomials = []polynomial{
	{"EXP", "e^x = 1 + x P(x)", 5, 11, -halfLn2, halfLn2, expRatio, afterOne},
	{"EXP2", "2^x = 1 + x P(x)", 5, 11, -0.501, 0.501, powerRatio(ln2), afterOne},
	{"EXP10", "10^x = 1 + x P(x)", 6, 11, -halfLog2, halfLog2, powerRatio(ln10), afterOne},
	{"FINE_EXP", "EXP, for a sixteenth of the range", 0, 6, -halfLn2 / 16, halfLn2 / 16, expRatio, afterOne},
	{"FINE_EXP2", "EXP2, for a sixteenth of the range", 0, 6, -0.501 / 16, 0.501 / 16, powerRatio(ln2), afterOne},
	{"FINE_EXP10", "EXP10, for a sixteenth of the range", 0, 6, -halfLog2 / 16, halfLog2 / 16,
		powerRatio(ln10), afterOne},
	{"EXPM1", "e^x - 1 = x + x^2 P(x)", 5, 10, -halfLn2, halfLn2, tail(expRatio), afterOne},
	{"SINH", "sinh(x) = x + x^3 P(x^2)", 2, 5, 0, halfLn2 * halfLn2, tail(sinhRatio), afterOne},
	{"COSH", "cosh(x) = 1 + x^2 P(x^2)", 3, 5, 0, halfLn2 * halfLn2, tail(cosh), afterOne},
	{"LOG", "log(1 + x) = x + x^2 P(x)", 9, 0, -0.25, 0.5, tail(logRatio), afterOne},
	{"COARSE_LOG", "log(1 + x) = x P(x), for fast math", 8, 0, -0.25, 0.5, logRatio, relative},
	{"LOG2", "log2(1 + x) = x P(x)", 9, 0, -0.25, 0.5, scaled(logRatio, one.over(ln2)), relative},
	{"ATANH", "2 atanh(x) = 2x + x^3 P(x^2)", 0, 7, 0, logSquared, scaled(tail(atanhRatio), two), afterOne},
	{"POW", "2 atanh(x) = (2x + 2/3 x^3) + x^5 P(x^2) log(2)", 3, 7, 0, logSquared,
		scaled(tail(thirdTerm), two.over(exactly(3)).over(ln2)),
		func(z, _ float64) float64 { return z * z * math.Ln2 / 2 }},
	{"SIN", "sin(x) = x + x^3 P(x^2), up to pi/2", 4, 8, 0, halfPi * halfPi, tail(mirrored(sinhRatio)), afterOne},
	{"COARSE_SIN", "The same, for fast math", 3, 0, 0, halfPi * halfPi, tail(mirrored(sinhRatio)), afterOne},
	{"OCTANT_SIN", "sin(x) = x + x^3 P(x^2), up to pi/4", 3, 6, 0, quarterPi * quarterPi,
		tail(mirrored(sinhRatio)), afterOne},
	{"OCTANT_COS", "cos(x) = 1 + x^2 P(x^2), up to pi/4", 3, 6, 0, quarterPi * quarterPi,
		tail(mirrored(cosh)), afterOne},
	{"OCTANT_TAN", "tan(x) = x + x^3 P(x^2), up to pi/4", 6, 14, 0, quarterPi * quarterPi, tail(tanRatio), afterOne},
	{"ASIN", "asin(x) = x + x^3 P(x^2)", 5, 12, 0, 0.25, tail(asinRatio), afterOne},
	{"ATAN", "atan(x) = x + x^3 P(x^2)", 8, 19, 0, 1, tail(atanRatio), afterOne},
	{"COARSE_ATAN", "The same, for fast math", 6, 0, 0, 1, tail(atanRatio), afterOne},
	{"CBRT", "x^(-1/3) = P(x)", 4, 6, 0.75, 1.5, inverseCubeRoot, relative},
	{"ERF", "erfc(x) = 2^(x P(x))", 7, 0, 0, 4, erfcExponent, erfWeight},
	{"ERF", "The same, as far as erf(x) differs from 1 in double", 0, 21, 0, 6, erfcExponent, erfWeight},
	{"ERFC", "exp(x^2) erfc(x) = (1 - v) (1 + v P(v - 1/2)), where v = x / (x + 2)", 9, 0, -0.5, 0.34,
		erfcFactor, erfcWeight},
	{"ERFC", "The same, as far as erfc(x) differs from 0 in double", 0, 24, -0.5, 0.4325, erfcFactor, erfcWeight},
}

// sample evaluates the function at Chebyshev's nodes, which crowd where the error changes fastest.
func (p polynomial) sample() []point {
	points := make([]point, 600)
	for i := range points {
		x := exactly(p.low + (p.high-p.low)*(1-math.Cos(math.Pi*(float64(i)+0.5)/float64(len(points))))/2)
		y := p.function(x)
		points[i] = point{x, y, math.Abs(p.weight(x.float(), y.float()))}
	}
	return points
}

func relative(_, p float64) float64 { return 1 / p }

// afterOne is the weight of p in 1 + x p.
func afterOne(x, p float64) float64 { return x / (1 + x*p) }

// tail returns the p for which f(x) = 1 + x p(x).
func tail(f func(number) number) func(number) number {
	return func(x number) number { return f(x).minus(one).over(x) }
}

func scaled(f func(number) number, factor number) func(number) number {
	return func(x number) number { return f(x).times(factor) }
}

func mirrored(f func(number) number) func(number) number {
	return func(x number) number { return f(x.negated()) }
}

func powerRatio(logOfBase number) func(number) number {
	return func(x number) number { return expRatio(x.times(logOfBase)).times(logOfBase) }
}

// tanRatio is tan(x) / x, where z is x².
func tanRatio(z number) number { return sinhRatio(z.negated()).over(cosh(z.negated())) }

func logRatio(x number) number { return logNearOne(one.plus(x)).over(x) }

// thirdTerm is (atanh(x) - x) / (x³/3), where z is x².
func thirdTerm(z number) number { return tail(atanhRatio)(z).times(exactly(3)) }

func inverseCubeRoot(x number) number { return exp(ln(x).over(exactly(-3))) }

func erfcExponent(x number) number { return ln(scaledErfc(x)).over(x).minus(x).over(ln2) }

func erfWeight(x, _ float64) float64 { return x * math.Ln2 * math.Erfc(x) / math.Erf(x) }

func erfcFactor(t number) number {
	return tail(func(v number) number {
		return scaledErfc(two.times(v).over(one.minus(v))).over(one.minus(v))
	})(t.plus(exactly(0.5)))
}

func erfcWeight(t, p float64) float64 { return afterOne(t+0.5, p) }
