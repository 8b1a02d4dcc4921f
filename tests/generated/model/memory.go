package model

// storage holds an object: for the whole program, a group or a work-item, as its space says.
type storage struct {
	object  *Object
	cells   []uint64
	defined []bool
	uses    [][accessKinds]use // only where work-items can race
}

type access int

const (
	read access = iota
	write
	update // an atomic one
	accessKinds
)

// use records the accesses of one kind to a cell. An epoch is the time between two barriers of a group.
type use struct {
	first, last int32 // the epochs of this launch's first and last
	by          int32 // the local id of the work-item that made those of the last epoch, or several
}

const several = -1

// place is a cell of a storage. Those from first on belong to the object through which it was reached.
type place struct {
	*storage
	first, cell int
}

func newStorage(o *Object) *storage {
	s := &storage{object: o, cells: make([]uint64, o.cells()), defined: make([]bool, o.cells())}
	copy(s.cells, o.Data)
	for i := range s.defined {
		s.defined[i] = o.Zeroed || o.Data != nil
	}
	if o.Space != Private && !o.ReadOnly {
		s.uses = make([][accessKinds]use, o.cells())
	}
	return s
}

// shelf holds storages by the ids of their objects, and makes each at its first use.
type shelf []*storage

func (s *shelf) slot(o *Object) **storage {
	for len(*s) <= o.ID {
		*s = append(*s, nil)
	}
	return &(*s)[o.ID]
}

func (s *shelf) get(o *Object) *storage {
	slot := s.slot(o)
	if *slot == nil {
		*slot = newStorage(o)
	}
	return *slot
}

func (w *workItem) start(o *Object) place {
	switch {
	case o.Space == Private:
		return place{storage: w.private.get(o)}
	case o.Space == Local:
		return place{storage: w.local.get(o)}
	case o.Host != nil && w.Overlap:
		return place{w.global.get(o.Host), o.Origin * o.Type.Cells(), o.Origin * o.Type.Cells()}
	}
	return place{storage: w.global.get(o)}
}

func (p place) plus(cells int) place { return place{p.storage, p.first, p.cell + cells} }

// touch refuses an access that is out of bounds, reads what was never written, or races with another.
func (w *workItem) touch(p place, kind access) {
	require(p.cell >= p.first && p.cell < len(p.cells), "an access out of bounds")
	require(kind == write || p.defined[p.cell], "a read of an undefined value")
	p.defined[p.cell] = true
	if p.uses == nil {
		return
	}
	for other, u := range p.uses[p.cell] {
		byOtherGroup := u.first >= w.launchEpoch && u.first < w.groupEpoch
		concurrent := byOtherGroup || u.last == w.epoch && u.by != w.index
		require(!concurrent || kind != write && kind == access(other), "a data race")
	}
	switch u := &p.uses[p.cell][kind]; {
	case u.first < w.launchEpoch:
		*u = use{w.epoch, w.epoch, w.index}
	case u.last != w.epoch:
		u.last, u.by = w.epoch, w.index
	case u.by != w.index:
		u.by = several
	}
}

func (w *workItem) load(p place) uint64 {
	w.touch(p, read)
	return p.cells[p.cell]
}

func (w *workItem) store(p place, value uint64) {
	w.touch(p, write)
	p.cells[p.cell] = value
}
