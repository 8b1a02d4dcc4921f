package backend

import (
	"trefoil/compiler/llvm"
	"trefoil/compiler/transform"
)

// forEachTallyStep runs a body for each vector of a tally, with the index and the address of its start.
func (d *driver) forEachTallyStep(t transform.Tally, body func(i, address llvm.Value)) {
	start := d.at(d.inputs[transform.Tallies], t.Offset)
	d.loop(d.Int(64).Zero(), d.Int(64).Const(int64(t.Count)), transform.TallyStep, func(i llvm.Value) {
		body(i, d.GEP(t.Type, start, i))
	})
}

func (d *driver) clearTallies() {
	for _, t := range d.item.Tallies {
		d.forEachTallyStep(t, func(_, address llvm.Value) {
			d.Store(t.Type.Vector(transform.TallyStep).Zero(), address).SetAlignment(1)
		})
	}
}

// settleTallies adds each element that is not zero to its buffer. The others may lie past the end.
func (d *driver) settleTallies() {
	i64 := d.Int(64)
	for _, t := range d.item.Tallies {
		d.forEachTallyStep(t, func(i, address llvm.Value) {
			values := d.Load(t.Type.Vector(transform.TallyStep), address)
			values.SetAlignment(1)
			d.unlessZero(d.Intrinsic("llvm.vector.reduce.or", t.Type, values), func() {
				d.loop(i64.Zero(), i64.Const(transform.TallyStep), 1, func(j llvm.Value) {
					value, buffer := d.Load(t.Type, d.GEP(t.Type, address, j)), d.inputs[int(transform.NumInputs)+t.Arg]
					d.unlessZero(value, func() { d.AtomicUpdate(llvm.UpdateAdd, d.GEP(t.Type, buffer, d.Add(i, j)), value) })
				})
			})
		})
	}
}

func (d *driver) unlessZero(v llvm.Value, body func()) {
	then, after := d.entry.AddBlock(""), d.entry.AddBlock("")
	d.CondBr(d.Compare(llvm.NE, v, v.Type().Zero()), then, after)
	d.AtEnd(then)
	body()
	d.Br(after)
	d.AtEnd(after)
}
