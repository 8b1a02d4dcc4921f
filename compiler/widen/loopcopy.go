package widen

import (
	"trefoil/compiler/analysis"
	"trefoil/compiler/llvm"
)

// A loopCopy is an innermost loop in scalar code, for one lane. Its exits lead back into the vector.
type loopCopy struct {
	*widener
	loop   *analysis.Loop
	part   int
	lane   llvm.Value
	values map[llvm.Value]llvm.Value // at the start, those of the loop's inputs
	copies map[*analysis.Node]llvm.Block
	after  llvm.Block
}

func (c loopCopy) value(v llvm.Value) llvm.Value {
	if known, ok := c.values[v]; ok {
		return known
	}
	return v
}

func (c loopCopy) emit() {
	before := c.Block()
	for _, step := range c.loop.Steps {
		c.copies[step.Node] = c.newBlock()
	}
	c.Br(c.copies[c.loop.Header])
	for _, step := range c.loop.Steps {
		c.AtEnd(c.copies[step.Node])
		for _, inst := range step.Node.Instructions[:len(step.Node.Instructions)-1] {
			c.values[inst] = c.copy(inst, before)
		}
		c.branch(step.Node)
	}
	for _, step := range c.loop.Steps {
		for _, phi := range step.Node.Block.Phis() {
			for i, operand := range phi.Operands() {
				if from, inside := c.copies[c.Shapes.Node(phi.IncomingBlock(i))]; inside {
					c.values[phi].AddIncoming(c.value(operand), from)
				}
			}
		}
	}
	c.AtEnd(c.after)
}

func (c loopCopy) copy(inst llvm.Value, before llvm.Block) llvm.Value {
	switch {
	case inst.Opcode() == llvm.Phi:
		phi := c.Phi(inst.Type())
		if first, ok := c.values[inst]; ok {
			phi.AddIncoming(first, before)
		}
		return phi
	case analysis.IsShaped(inst):
		return c.value(inst.Operand(0))
	}
	clone := c.CloneWith(inst, sequence(inst.NumOperands(), func(i int) llvm.Value { return c.value(inst.Operand(i)) }))
	if inst.Opcode() == llvm.Load {
		clone.SetAlignment(1) // a host pointer need not be aligned
	}
	return clone
}

func (c loopCopy) branch(n *analysis.Node) {
	block := c.Block()
	targets := sequence(len(n.Succs), func(i int) llvm.Block {
		if inside, ok := c.copies[n.Succs[i]]; ok {
			return inside
		}
		exit := c.newBlock()
		c.AtEnd(exit)
		c.leave(n, i)
		return exit
	})
	if c.AtEnd(block); len(targets) == 1 {
		c.Br(targets[0])
	} else {
		c.CondBr(c.value(n.Block.Condition()), targets[0], targets[1]).CopyAnnotation("prof", n.Block.Terminator())
	}
}

// leave takes an exit with the lane alone. Past the loop, only the exit's phis see its values.
func (c loopCopy) leave(from *analysis.Node, successor int) {
	for _, phi := range from.Succs[successor].Block.Phis() {
		if v := phi.Incoming(from.Block); c.isIn(c.loop, v) {
			for part := range c.Shapes.Parts {
				f, _ := c.formOf(v, part)
				defer c.lend(f, c.broadcast(c.value(v)))()
			}
		}
	}
	own := sequence(c.Shapes.Parts, func(int) llvm.Value { return c.maskType().Zero() })
	own[c.part] = c.Compare(llvm.EQ, c.steps(c.Int(32), 1), c.broadcast(c.Resize(c.lane, c.Int(32), false)))
	c.takeEdge(from, successor, mask{parts: own})
	c.Br(c.after)
}

// lend has a vector stand for a value, until the returned function is called.
func (c loopCopy) lend(f form, vector llvm.Value) func() {
	old, known := c.vectors[f]
	c.vectors[f] = vector
	return func() {
		if c.vectors[f] = old; !known {
			delete(c.vectors, f)
		}
	}
}
