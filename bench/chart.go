package main

import (
	"cmp"
	_ "embed"
	"errors"
	"html/template"
	"math"
	"os"
	"slices"
)

//go:embed chart.svg.tmpl
var chartTemplate string

// The chart's measures, in pixels.
const (
	chartWidth, plotLeft, plotRight = 760, 150, 690
	plotTop, barPitch, plotMargin   = 44, 14, 28
)

// mark is a label at a place on the logarithmic scale.
type mark struct {
	Name, Label string
	X, Y        int
	Behind      bool
}

// drawChart draws each kernel's lead over the faster peer as a bar.
func drawChart(path string, c *comparison) error {
	rows := slices.DeleteFunc(slices.Clone(c.rows), func(r row) bool { return c.lead(r) == 0 })
	if len(rows) == 0 {
		return errors.New("the chart needs a kernel that Trefoil and a peer have both run")
	}
	slices.SortStableFunc(rows, func(a, b row) int { return cmp.Compare(c.lead(b), c.lead(a)) })
	low := min(math.Floor(math.Log2(c.lead(rows[len(rows)-1]))), -1)
	high := max(math.Ceil(math.Log2(c.lead(rows[0]))), 1)
	place := func(lead float64) int { return plotLeft + int((plotRight-plotLeft)*(math.Log2(lead)-low)/(high-low)) }
	var ticks, bars []mark
	for power := low; power <= high; power++ {
		ticks = append(ticks, mark{Label: times.format(math.Exp2(power)), X: place(math.Exp2(power))})
	}
	for i, r := range rows {
		lead := c.lead(r)
		bars = append(bars, mark{r.name, times.format(lead), place(lead), plotTop + i*barPitch, lead < 1})
	}
	bottom := plotTop + len(rows)*barPitch
	return render(path, map[string]any{
		"Width": chartWidth, "Height": bottom + plotMargin, "Left": plotLeft, "Top": plotTop, "Bottom": bottom,
		"Even": place(1), "Mean": times.format(geometricMean(c.each(c.lead))), "Ticks": ticks, "Bars": bars,
	})
}

func render(path string, chart map[string]any) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	err = template.Must(template.New("chart").Parse(chartTemplate)).Execute(file, chart)
	return errors.Join(err, file.Close())
}
