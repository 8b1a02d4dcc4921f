package analysis

import (
	"math/bits"

	"trefoil/compiler/llvm"
)

// What a counter is taken to count up to, if nothing is known.
const usualBound = 64

// An inner loop without a test at its end is mostly what LLVM has made of a continue statement.
const retries = 2

// Trips guesses how often a loop runs, from the counter that its latch compares.
func (g *Graph) Trips(l *Loop) float64 {
	if trips, counted := g.countedTrips(l); counted {
		return trips
	}
	if l.Latch().Block.Condition().IsNil() && l.Depth > 1 {
		return retries
	}
	return usualBound / 2
}

func (g *Graph) countedTrips(l *Loop) (float64, bool) {
	m, test := g.Func.Module(), l.Latch().Block.Condition()
	if test.IsNil() || test.Opcode() != llvm.ICmp {
		return 0, false
	}
	counter := Decompose(m, test.Operand(0), true)
	for _, phi := range l.Header.Block.Phis() {
		step := Decompose(m, phi.Incoming(l.Latch().Block), true)
		if counter.Terms[phi] != 1 || len(step.Terms) != 1 || step.Terms[phi] != 1 || step.Constant == 0 {
			continue
		}
		distance := float64(usualBound)
		start, upper := phi.Incoming(l.Header.Preds[0].Block), test.Operand(1)
		if step.Constant < 0 {
			upper = start
		}
		first, knownFirst := start.Int()
		if last, knownLast := test.Operand(1).Int(); knownFirst && knownLast {
			distance = float64(max(last-first, first-last))
		} else if zeros, _ := m.KnownBits(upper); uint32(^zeros) < usualBound {
			distance = float64(int(1) << bits.Len32(uint32(^zeros)) / 2)
		}
		return min(max(distance/float64(max(step.Constant, -step.Constant)), 2), 1024), true
	}
	return 0, false
}
