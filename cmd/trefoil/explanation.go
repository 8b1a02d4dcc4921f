package main

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"trefoil/compiler/cpu/plan"
)

// An explanation says how well one kernel was vectorized.
type explanation struct {
	Kernel    string   `json:"kernel"`
	Width     uint32   `json:"width"`
	Dimension uint32   `json:"dimension"`
	Remarks   []remark `json:"remarks"`
	Plan      []string `json:"plan"`
	Ranking   []ranked `json:"ranking"`
}

// A ranked is a tile, in the words of TREFOIL_PASSES that force it, with its estimated cycles for each work-item.
type ranked struct {
	Plan   string  `json:"plan"`
	Cycles float64 `json:"cycles"`
}

// printedRanks is how much of the ranking the text shows.
const printedRanks = 5

func (e *explanation) setPlan(p *plan.Plan) {
	e.Plan, e.Ranking = p.RegionNotes(), []ranked{}
	for _, r := range p.Ranking() {
		e.Ranking = append(e.Ranking, ranked{r.String(), r.Cycles})
	}
}

// A remark names something slow. Line 0 means the whole kernel.
type remark struct {
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`
	What string `json:"what"`
}

func (e *explanation) add(file string, line int, what string) {
	e.Remarks = append(e.Remarks, remark{file, line, what})
}

// tidy orders the remarks, and drops the repeats that unrolling and inlining make.
func (e *explanation) tidy() {
	slices.SortFunc(e.Remarks, func(a, b remark) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.What, b.What))
	})
	e.Remarks = slices.Compact(e.Remarks)
}

func (e *explanation) print(w io.Writer) {
	if e.Width > 1 {
		fmt.Fprintf(w, "%s: width %d, along dimension %d\n", e.Kernel, e.Width, e.Dimension)
	} else {
		fmt.Fprintf(w, "%s: width 1\n", e.Kernel)
	}
	for _, one := range e.Remarks {
		if one.Line == 0 {
			fmt.Fprintf(w, "  %s\n", one.What)
		} else {
			fmt.Fprintf(w, "  %s:%d: %s\n", one.File, one.Line, one.What)
		}
	}
	if e.Plan != nil {
		fmt.Fprintf(w, "  plan:\n    %s\n", strings.Join(e.Plan, "\n    "))
	}
	if len(e.Ranking) > 0 {
		fmt.Fprintln(w, "  estimated cycles for each work-item:")
	}
	for _, r := range e.Ranking[:min(len(e.Ranking), printedRanks)] {
		fmt.Fprintf(w, "    %8.2f  %s\n", r.Cycles, r.Plan)
	}
}
