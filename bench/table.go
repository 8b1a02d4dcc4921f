package main

import (
	"fmt"
	"math"
	"slices"
)

// table prints Markdown a row at a time, aligned so that it reads well in a terminal too.
type table struct {
	headings []string
	started  bool
}

func (t *table) print(cells ...string) {
	if !t.started {
		t.started = true
		fmt.Println()
		t.print(t.headings...)
		t.print(append([]string{"---"}, slices.Repeat([]string{"--:"}, len(t.headings)-1)...)...)
	}
	line := fmt.Sprintf("| %-*s |", max(len(t.headings[0]), 24), cells[0])
	for i, cell := range cells[1:] {
		line += fmt.Sprintf(" %*s |", max(len(t.headings[i+1]), 9), cell)
	}
	fmt.Println(line)
}

// unit is how a value is shown.
type unit struct {
	name string
	size float64
}

var (
	milliseconds = unit{"ms", 1e-3}
	microseconds = unit{"µs", 1e-6}
	megabytes    = unit{"MB", 1e6}
	times        = unit{"×", 1}
)

// format shows three digits of a value. Zero stands for a value that is missing.
func (u unit) format(value float64) string {
	if value == 0 {
		return "-"
	}
	value /= u.size
	decimals := min(max(2-int(math.Floor(math.Log10(value))), 0), 3)
	return fmt.Sprintf("%.*f %s", decimals, value, u.name)
}

// ratio returns a over b, or zero if either is missing.
func ratio(a, b float64) float64 {
	if b == 0 {
		return 0
	}
	return a / b
}

func present(values []float64) []float64 {
	return slices.DeleteFunc(slices.Clone(values), func(v float64) bool { return v == 0 })
}

func least(values []float64) float64 {
	if values = present(values); len(values) > 0 {
		return slices.Min(values)
	}
	return 0
}

func geometricMean(values []float64) (mean float64) {
	if values = present(values); len(values) == 0 {
		return 0
	}
	for _, v := range values {
		mean += math.Log(v) / float64(len(values))
	}
	return math.Exp(mean)
}

// comparison is a table of costs: Trefoil's, then those of the peers, then any others.
type comparison struct {
	table
	columns []string
	peers   int
	rows    []row
}

type row struct {
	name  string
	costs []float64
}

func (b *bench) newComparison(subject string, more ...string) *comparison {
	c := &comparison{peers: len(b.peers)}
	for _, r := range b.runtimes() {
		c.columns = append(c.columns, r.name)
	}
	c.columns = append(c.columns, more...)
	c.headings = slices.Concat([]string{subject}, c.columns, []string{"Lead"})
	return c
}

// lead returns Trefoil's speedup over the best peer.
func (c *comparison) lead(r row) float64 { return ratio(least(r.costs[1:1+c.peers]), r.costs[0]) }

func (c *comparison) show(name string, u unit, values []float64, lead float64) {
	cells := []string{name}
	for _, v := range values {
		cells = append(cells, u.format(v))
	}
	c.print(append(cells, times.format(lead))...)
}

func (c *comparison) add(name string, u unit, costs []float64) {
	r := row{name, costs}
	c.rows = append(c.rows, r)
	c.show(name, u, costs, c.lead(r))
}

// each returns a figure for each row.
func (c *comparison) each(figure func(row) float64) (figures []float64) {
	for _, r := range c.rows {
		figures = append(figures, figure(r))
	}
	return figures
}

// summarize shows a statistic of each column's costs, relative to Trefoil's, and of the leads.
func (c *comparison) summarize(name string, statistic func([]float64) float64) {
	relative := make([]float64, len(c.columns))
	for i := range relative {
		relative[i] = statistic(c.each(func(r row) float64 { return ratio(r.costs[i], r.costs[0]) }))
	}
	c.show(name, times, relative, statistic(c.each(c.lead)))
}
