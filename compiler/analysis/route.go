package analysis

import "slices"

// Route says where a block of work-items goes after a step. A branch on which they agree is kept. Where
// they may part, they visit each target in turn, with a mask. The method is that of Moll and Hack,
// "Partial Control-Flow Linearization", PLDI 2018.
type Route struct {
	// Next holds the step that follows for each of the targets, or for none. A step that is nil lies
	// outside a loop that all work-items leave together.
	Next []*Step
	// Waiting is the first step at which other work-items may wait meanwhile, or nil if all are here.
	Waiting *Step
	// Inherits says that exactly the work-items of the one step before come here.
	Inherits bool
}

// Routes holds the way through a function.
type Routes struct {
	Of map[*Step]*Route
	// End holds, for each loop, a step without a block at which an iteration is over.
	End map[*Loop]*Step
}

// FindRoutes linearizes the divergent branches of a function.
func FindRoutes(s *Shapes) Routes {
	r := Routes{map[*Step]*Route{}, map[*Loop]*Step{}}
	for _, l := range append([]*Loop{s.Top}, s.Loops...) {
		r.End[l] = &Step{Order: len(l.Steps)}
		(&router{s, l, r.End[l], map[*Step][]*Step{}}).run(r)
	}
	return r
}

type router struct {
	shapes  *Shapes
	loop    *Loop
	end     *Step
	waiting map[*Step][]*Step // at each step, the later ones that must still be visited, in order
}

func (r *router) run(routes Routes) {
	for _, step := range r.loop.Steps {
		route := &Route{Inherits: r.inherits(step)}
		waiting := r.waiting[step]
		if len(waiting) > 0 {
			route.Waiting = r.first(waiting)
		}
		route.Next = r.next(step, waiting)
		routes.Of[step] = route
		delete(r.waiting, step)
	}
}

func (r *router) inherits(step *Step) bool {
	if step.Inner != nil {
		return true // from the preheader
	}
	preds := step.Node.Preds
	return len(preds) == 1 && preds[0].Loop == r.loop && !r.shapes.Diverges(preds[0].Step)
}

func (r *router) next(step *Step, waiting []*Step) []*Step {
	targets := step.Targets()
	if len(targets) == 0 {
		return []*Step{r.first(waiting, r.end)}
	}
	next := make([]*Step, len(targets))
	for i, target := range targets {
		next[i] = r.stepFor(target)
	}
	if r.shapes.Diverges(step) {
		return slices.Repeat([]*Step{r.first(waiting, next...)}, len(next))
	}
	for i, target := range next {
		if target != nil {
			next[i] = r.first(waiting, target)
		}
	}
	return next
}

func (r *router) stepFor(target *Node) *Step {
	if step := r.loop.StepAt(target); step != nil {
		return step
	}
	if target == r.loop.Header || r.shapes.IsDivergent(r.loop) {
		return r.end
	}
	return nil
}

// first returns the earliest of the steps, and has it remember the others.
func (r *router) first(waiting []*Step, more ...*Step) *Step {
	all := inOrder(slices.Concat(waiting, more))
	r.waiting[all[0]] = inOrder(slices.Concat(r.waiting[all[0]], all[1:]))
	return all[0]
}

func inOrder(steps []*Step) []*Step {
	slices.SortFunc(steps, func(a, b *Step) int { return a.Order - b.Order })
	return slices.Compact(steps)
}
