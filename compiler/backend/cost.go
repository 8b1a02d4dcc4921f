package backend

import (
	"math"

	"trefoil/compiler/analysis"
	"trefoil/compiler/llvm"
)

func weight(l *analysis.Loop) float64 { return math.Pow(16, float64(min(l.Depth, 6))) }

// vectorShare returns the share of the arithmetic that is done on vectors as wide as the registers.
func (c *compilation) vectorShare(g *analysis.Graph) float64 {
	var wide, all float64
	for n, inst := range g.Instructions() {
		if op := inst.Opcode(); op.IsBinary() || op == llvm.Call {
			t := inst.Type()
			all += weight(n.Loop) * float64(t.Len())
			if t.IsVector() && uint32(t.Len()*t.Elem().Bits()/8) >= c.Target.VectorBytes {
				wide += weight(n.Loop) * float64(t.Len())
			}
		}
	}
	return wide / max(all, 1)
}

// estimate returns the cycles that a block of work-items takes, roughly.
func (c *compilation) estimate(s *analysis.Shapes) float64 {
	total := 2.0
	for n, inst := range s.Instructions() {
		cost, shape := 0.5, s.Of(inst)
		if address := analysis.Address(inst); !address.IsNil() {
			shape = s.Of(address)
			if shape.Lanes.Kind == analysis.Varying || shape.Lanes.Stride > 64 {
				cost = float64(s.Lanes)
			}
		}
		if !shape.Parts.Uniform() {
			cost *= float64(min(s.Parts, 4)) * max(float64(s.Parts)/3, 1)
		}
		total += cost * weight(n.Loop)
	}
	return total
}
