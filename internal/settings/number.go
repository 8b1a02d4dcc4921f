package settings

import (
	"fmt"
	"strconv"
)

// maxNumber keeps a number within 63 bits when it is scaled to bytes or nanoseconds.
const maxNumber = 1e9

// Number returns a variable's value. It returns fallback if the variable is empty or, after a warning,
// if it is not a number from minimum up.
func Number(name string, minimum, fallback float64) float64 {
	value := Getenv(name)
	if number, err := strconv.ParseFloat(value, 64); err == nil && number >= minimum {
		return min(number, maxNumber)
	}
	if value != "" {
		Refuse(name, fmt.Sprintf("a number, at least %g", minimum))
	}
	return fallback
}
