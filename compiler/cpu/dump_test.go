package cpu_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"trefoil/compiler/cpu/workitem"
	"trefoil/compiler/llvm"
	"trefoil/compiler/pass"
	"trefoil/internal/abi"
)

// A dumper prints modules so that their diffs are short and stable. It names each value when it first sees it, since
// LLVM would renumber all that follow a change.
type dumper struct{ temporaries int }

var (
	temporary = regexp.MustCompile(`_t\d+[\w.]*`)
	// What LLVM adds by itself, and spells differently in each version; and what every sample has.
	noise = regexp.MustCompile(` +; preds = .*|, align \d+|, !(dbg|prof) !\d+| #\d+|\.i\b| addrspace\(1\)|` +
		`\b(nuw|nsw|nneg|samesign|inbounds|nonnull|noundef|spir_kernel|align \d+|dereferenceable\(\d+\)) `)
	isIgnored  = regexp.MustCompile(`^($|[;!}]|declare |attributes |target |source_filename )`).MatchString
	parameters = regexp.MustCompile(`^(define [^(]*)\(.*`)
	loopID     = regexp.MustCompile(`!llvm\.loop !\d+`)
)

func (d *dumper) dump(m llvm.Module, notes []string) (lines []string) {
	for _, note := range notes {
		lines = append(lines, "; "+note)
	}
	for _, f := range m.Functions() {
		d.nameValues(f)
	}
	text := withoutDeadCode(m)
	for line := range strings.SplitSeq(text, "\n") {
		if !isIgnored(line) {
			line = loopID.ReplaceAllStringFunc(line, func(id string) string { return loopHints(text, id) })
			lines = append(lines, noise.ReplaceAllString(parameters.ReplaceAllString(line, "$1"), ""))
		}
	}
	return lines
}

// withoutDeadCode also leaves out the functions of the work-item, once there is an entry function.
func withoutDeadCode(m llvm.Module) string {
	live, pipeline := m.Clone(), "function(unreachableblockelim,dce)"
	defer live.Dispose()
	if entry := live.Function(abi.EntrySymbol); !entry.IsNil() {
		entry.RemoveAttribute(llvm.OnFunction, "optnone")
		pipeline += ",globaldce"
	}
	pass.Check(llvm.Machine{}.Run(live, pipeline))
	return live.String()
}

func (d *dumper) nameValues(f llvm.Value) {
	values := f.Params()
	for i, param := range values {
		if name := parameterNames[i]; len(values) > int(workitem.NumInputs) && name != "" {
			param.SetName(name)
		}
	}
	for _, block := range f.Blocks() {
		values = append(append(values, block.Value()), block.Instructions()...)
	}
	for _, v := range values {
		if v.Name() == "" && !v.Type().IsVoid() {
			d.temporaries++
			v.SetName(fmt.Sprint("_t", d.temporaries))
		}
	}
}

// parameterNames is for the functions of a work-item and of its regions.
var parameterNames = func() map[int]string {
	names := map[int]string{}
	for in, name := range map[workitem.Input]string{
		workitem.LocalID: "local_id", workitem.LocalID + 1: "local_id.y", workitem.GroupID: "group_id",
		workitem.GlobalID: "global_id", workitem.GlobalID + 1: "global_id.y", workitem.GlobalSize: "global_size",
		workitem.Lane: "lane", workitem.Context: "context", workitem.PrivateCopies: "private_copies",
		workitem.UniformIn: "uniform_in", workitem.UniformOut: "uniform_out",
		workitem.NumInputs: "out", workitem.NumInputs + 1: "in", workitem.NumInputs + 2: "n",
	} {
		names[int(in)] = name
	}
	return names
}()

// loopHints spells out the hints that a loop's metadata refers to.
func loopHints(module, id string) string {
	operands := func(node string) string {
		_, rest, _ := strings.Cut(module, "\n"+node+" = ")
		return rest[strings.Index(rest, "{")+1 : strings.Index(rest, "}")]
	}
	var hints []string
	for _, node := range strings.Split(operands(strings.Fields(id)[1]), ", ")[1:] {
		hints = append(hints, operands(node))
	}
	return strings.Join(hints, ", ")
}

// renumber numbers the temporaries in the order in which a text mentions them.
func renumber(text string) string {
	var seen []string
	return temporary.ReplaceAllStringFunc(text, func(name string) string {
		if !slices.Contains(seen, name) {
			seen = append(seen, name)
		}
		return fmt.Sprint(slices.Index(seen, name))
	})
}

// diffLines returns the lines that differ, with one line of context.
func diffLines(before, after []string) string {
	lines := markLines(before, after)
	isChanged := func(line string) bool { return line[0] != ' ' }
	var diff strings.Builder
	next := 0
	for i, line := range lines {
		if !slices.ContainsFunc(lines[max(i-1, 0):min(i+2, len(lines))], isChanged) {
			continue
		}
		if i > next && next > 0 {
			diff.WriteString("@@\n")
		}
		diff.WriteString(line + "\n")
		next = i + 1
	}
	return diff.String()
}

// markLines merges two texts along their longest common subsequence.
func markLines(x, y []string) (lines []string) {
	common := make([][]int, len(x)+1) // the length of that of x[i:] and y[j:]
	for i := len(x); i >= 0; i-- {
		common[i] = make([]int, len(y)+1)
		for j := len(y) - 1; j >= 0 && i < len(x); j-- {
			common[i][j] = max(common[i+1][j], common[i][j+1])
			if x[i] == y[j] {
				common[i][j] = common[i+1][j+1] + 1
			}
		}
	}
	for i, j := 0, 0; i < len(x) || j < len(y); {
		switch {
		case i < len(x) && j < len(y) && x[i] == y[j]:
			lines, i, j = append(lines, " "+x[i]), i+1, j+1
		case i < len(x) && common[i+1][j] == common[i][j]:
			lines, i = append(lines, "-"+x[i]), i+1
		default:
			lines, j = append(lines, "+"+y[j]), j+1
		}
	}
	return lines
}
