package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"trefoil/tests/generated/model"
	"trefoil/tests/worker"
)

// record is what a failure's .json file holds. The kernel is in the .cl file beside it, where it can be edited.
type record struct {
	Settings []string
	Hot      bool
	Case     model.Case
}

// describe returns a comment that says how a program is built and launched.
func describe(p model.Program) string {
	text := fmt.Sprintf("// options: %q\n", p.Options())
	for _, l := range p.Launches {
		var values []string
		for o, value := range l.Values {
			values = append(values, fmt.Sprint(o.Name, "=", model.Literal(o.Type, value)))
		}
		slices.Sort(values)
		n := l.Dimensions
		text += fmt.Sprintf("// launch: global %v, local %v, offset %v, overlap %v, %s\n",
			l.Global[:n], l.Local[:n], l.Offset[:n], l.Overlap, strings.Join(values, " "))
	}
	return text
}

// saveFailure shrinks a program, writes it to two files that start with stem, and returns its failure.
func saveFailure(stem string, r *runner, p model.Program, f *failure) error {
	c, err := p.Case()
	deadline := time.Now().Add(*shrinking)
	if f.kind == worker.ErrHung.Error() { // each step that still hangs waits out the limit
		r.Limit = min(*limit, 3*time.Second)
		defer func() { r.Limit = *limit }()
	}
	p = p.Shrink(func(smaller model.Program) bool {
		if time.Now().After(deadline) {
			return false
		}
		candidate, refusal := smaller.Case()
		if refusal != nil {
			return false
		}
		again := r.run(candidate)
		if again == nil || again.kind != f.kind || smaller.OrderMatters(candidate) {
			return false
		}
		c, f = candidate, again
		return true
	})
	source := "// " + strings.ReplaceAll(f.Error(), "\n", "\n// ") + "\n" + describe(p) + c.Job.Source
	c.Job.Source = ""
	data, jsonErr := json.Marshal(record{r.settings, *hot, c})
	return errors.Join(fmt.Errorf("is in %s.cl, %w", stem, f), err, jsonErr, os.MkdirAll(filepath.Dir(stem), 0o777),
		os.WriteFile(stem+".cl", []byte(source), 0o666), os.WriteFile(stem+".json", data, 0o666))
}

// replayFailure runs a saved failure with each of the given settings, or else with its own.
func replayFailure(path string, given [][]string) error {
	source, sourceErr := os.ReadFile(path)
	data, dataErr := os.ReadFile(strings.TrimSuffix(path, ".cl") + ".json")
	var saved record
	if err := errors.Join(sourceErr, dataErr, json.Unmarshal(data, &saved)); err != nil {
		return err
	}
	saved.Case.Job.Source = string(source)
	*hot = *hot || saved.Hot
	if given == nil {
		given = [][]string{saved.Settings}
	}
	for _, settings := range given {
		r, err := newRunner(settings)
		if err != nil {
			return err
		}
		defer r.close()
		if f := r.run(saved.Case); f != nil {
			return f
		}
	}
	fmt.Println("it passes")
	return nil
}
