package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Choice forces parts of a plan. Its keys are those of tileFields, and "stream": whether the launch exceeds the caches.
type Choice map[string]int

var tileFields = map[string]func(Tile) int{
	"width":      func(t Tile) int { return t.VF },
	"dim":        func(t Tile) int { return t.Dim },
	"unroll":     func(t Tile) int { return t.UF },
	"unroll-dim": func(t Tile) int { return t.UnrollDim },
}

// ChoiceWords lists what Set accepts.
const ChoiceWords = "width=N, dim=N, unroll=N, unroll-dim=N, stream=N"

// Set takes a word such as "width=8", and reports whether it is valid.
func (c Choice) Set(word string) bool {
	key, text, _ := strings.Cut(word, "=")
	n, err := strconv.ParseUint(text, 10, 8)
	if err != nil || tileFields[key] == nil && key != "stream" {
		return false
	}
	c[key] = int(n)
	return true
}

// String returns the words that force the tile.
func (t Tile) String() string {
	return fmt.Sprintf("width=%d,dim=%d,unroll=%d,unroll-dim=%d", t.VF, t.Dim, t.UF, t.UnrollDim)
}

// penalty returns a factor for the cost of a tile, which is huge for each forced field that the tile misses. The search
// offers only legal tiles, so of those the one that matches most fields wins.
func (c Choice) penalty(t Tile) float64 {
	factor := 1.0
	for key, field := range tileFields {
		if want, forced := c[key]; forced && field(t) != want {
			factor *= 1e9
		}
	}
	return factor
}

// forcesTile reports whether any field is forced: no choice matches a tile of negative numbers.
func (c Choice) forcesTile() bool { return c.penalty(Tile{Vector{-1, -1}, -1, -1}) > 1 }

// Ranked is a tile that was considered for the whole kernel, with its estimated cycles for each work-item.
type Ranked struct {
	Tile
	Cycles float64
}

// Ranking lists the tiles that were considered, the fastest first. The plan need not use the first: the usual width and
// dimension give way only to a clear gain, and each region chooses its own unrolling.
func (p *Plan) Ranking() (ranking []Ranked) {
	for t, cycles := range p.estimates {
		ranking = append(ranking, Ranked{t, cycles})
	}
	slices.SortFunc(ranking, func(a, b Ranked) int {
		return cmp.Or(cmp.Compare(a.Cycles, b.Cycles), cmp.Compare(a.String(), b.String()))
	})
	return ranking
}
