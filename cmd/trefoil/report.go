package main

import (
	"cmp"
	"fmt"
	"io"
	"slices"
)

// A report says how well one kernel was vectorized.
type report struct {
	Kernel    string   `json:"kernel"`
	Width     uint32   `json:"width"`
	Dimension uint32   `json:"dimension"`
	Remarks   []remark `json:"remarks"`
}

// A remark names something slow. Line 0 means the whole kernel.
type remark struct {
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`
	What string `json:"what"`
}

func (r *report) add(file string, line int, what string) {
	r.Remarks = append(r.Remarks, remark{file, line, what})
}

// tidy orders the remarks, and drops the repeats that unrolling and inlining make.
func (r *report) tidy() {
	slices.SortFunc(r.Remarks, func(a, b remark) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.What, b.What))
	})
	r.Remarks = slices.Compact(r.Remarks)
}

func (r *report) print(w io.Writer) {
	if r.Width > 1 {
		fmt.Fprintf(w, "%s: width %d, along dimension %d\n", r.Kernel, r.Width, r.Dimension)
	} else {
		fmt.Fprintf(w, "%s: width 1\n", r.Kernel)
	}
	for _, one := range r.Remarks {
		if one.Line == 0 {
			fmt.Fprintf(w, "  %s\n", one.What)
		} else {
			fmt.Fprintf(w, "  %s:%d: %s\n", one.File, one.Line, one.What)
		}
	}
}
