package main

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
)

type planReport struct {
	Plan    []string `json:"plan"`
	Ranking []struct {
		Plan   string  `json:"plan"`
		Cycles float64 `json:"cycles"`
	} `json:"ranking"`
}

func reportOnCopy(t *testing.T) planReport {
	t.Helper()
	output := choiceFor(t, twoKernels, "-k", "copy", "--json")
	var all []planReport
	if err := json.Unmarshal([]byte(output), &all); err != nil || len(all) != 1 || len(all[0].Plan) == 0 {
		t.Fatal(err, output)
	}
	return all[0]
}

func TestExplainPrintsThePlanAndTheRanking(t *testing.T) {
	r, text := reportOnCopy(t), choiceFor(t, twoKernels, "-k", "copy")
	if !strings.HasPrefix(r.Plan[0], "region 0: width=") || !slices.Contains(r.Plan, "  a.cl:2: load: dense") {
		t.Errorf("want a tile, and a dense load on line 2: %q", r.Plan)
	}
	if len(r.Ranking) < 5 {
		t.Errorf("the ranking is %v", r.Ranking)
	}
	want := append([]string{"plan:"}, r.Plan...)
	for i, ranked := range r.Ranking {
		if ranked.Cycles <= 0 || i > 0 && ranked.Cycles < r.Ranking[i-1].Cycles {
			t.Errorf("the ranking is not sorted: %v", r.Ranking)
		}
		if i < 5 {
			want = append(want, fmt.Sprintf("%.2f  %s", ranked.Cycles, ranked.Plan))
		}
	}
	rest, found := text, false
	for _, line := range want {
		if _, rest, found = strings.Cut(rest, line+"\n"); !found {
			t.Fatalf("want %q, in the order of the JSON, in:\n%s", line, text)
		}
	}
}

func TestTheWordsOfARankedTileForceIt(t *testing.T) {
	ranking := reportOnCopy(t).Ranking
	slowest := ranking[len(ranking)-1].Plan
	t.Setenv("TREFOIL_PASSES", slowest)
	if got := reportOnCopy(t).Plan[0]; got != "region 0: "+slowest {
		t.Errorf("%s gives %s", slowest, got)
	}
}

func TestExplainDumpsAPassWithItsNotes(t *testing.T) {
	dump := choiceFor(t, twoKernels, "-k", "copy", "--after", "plan-accesses")
	notes, ir, _ := strings.Cut(dump, "\ndefine ")
	if !strings.HasPrefix(notes, "; copy after plan-accesses\n") || !strings.Contains(notes, "\n; region 0: width=") ||
		!strings.Contains(notes, "\n;   store: dense") || !strings.Contains(ir, "store i32") ||
		strings.Contains(ir, "; copy after") {
		t.Errorf("want one heading, the plan and the IR in:\n%s", dump)
	}
}
