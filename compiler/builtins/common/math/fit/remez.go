package main

import (
	"log"
	"math"
	"slices"
)

// point is a sample of the function to be fitted.
type point struct {
	x, y   number
	weight float64
}

// minimax returns the polynomial with the least weighted error over the points, and that error.
// It is Remez's exchange algorithm.
func minimax(points []point, terms int) ([]number, float64) {
	reference := make([]point, terms+1)
	for i := range reference {
		reference[i] = points[(2*i+1)*len(points)/(2*len(reference))]
	}
	for range 100 {
		coefficients, level := levelOn(reference)
		next, worst := extremes(points, coefficients, len(reference))
		if worst <= 1.001*level {
			return coefficients, worst
		}
		reference = next
	}
	log.Fatalf("a fit of %d terms does not converge", terms)
	return nil, 0
}

// levelOn returns the polynomial whose errors on the points are equal and alternate in sign, and their size.
func levelOn(reference []point) ([]number, float64) {
	terms := len(reference) - 1
	rows := make([][]number, len(reference))
	for i, p := range reference {
		for power := one; len(rows[i]) < terms; power = power.times(p.x) {
			rows[i] = append(rows[i], power)
		}
		rows[i] = append(rows[i], exactly(float64(1-i%2*2)/p.weight), p.y)
	}
	solution := solve(rows)
	return solution[:terms], math.Abs(solution[terms].float())
}

// solve solves an augmented system by elimination. Its leading minors, being Vandermonde's, are not zero.
func solve(rows [][]number) []number {
	for i, pivot := range rows {
		for _, row := range slices.Concat(rows[:i], rows[i+1:]) {
			factor := row[i].over(pivot[i])
			for k := range row {
				row[k] = row[k].minus(factor.times(pivot[k]))
			}
		}
	}
	solution := make([]number, len(rows))
	for i, row := range rows {
		solution[i] = row[len(rows)].over(row[i])
	}
	return solution
}

// extremes returns count points at which the error peaks with alternating signs, and the largest error.
func extremes(points []point, coefficients []number, count int) (peaks []point, worst float64) {
	var heights []float64
	for _, p := range points {
		e, last := p.errorOf(coefficients), len(peaks)-1
		if last < 0 || (e < 0) != (heights[last] < 0) {
			peaks, heights = append(peaks, p), append(heights, e)
		} else if math.Abs(e) > math.Abs(heights[last]) {
			peaks[last], heights[last] = p, e
		}
		worst = max(worst, math.Abs(e))
	}
	first, end := 0, len(peaks)
	for end-first > count {
		if math.Abs(heights[first]) < math.Abs(heights[end-1]) {
			first++
		} else {
			end--
		}
	}
	return peaks[first:end], worst
}

func (p point) errorOf(coefficients []number) float64 {
	sum := exactly(0)
	for _, c := range slices.Backward(coefficients) {
		sum = sum.times(p.x).plus(c)
	}
	return sum.minus(p.y).float() * p.weight
}
