package transform

import (
	"slices"

	"trefoil/compiler/legal"
	"trefoil/compiler/llvm"
	"trefoil/internal/abi"
	"trefoil/internal/protocol"
)

// The range has one dimension and no offset, and the kernel cannot tell its groups.
const (
	lastRowIsShort       legal.Condition = "fold/end: the work-items past the end of the range do nothing"
	divisorIsLength      legal.Condition = "fold/divisor: only a division by the length of a row gives the row or the column"
	castKeepsID          legal.Condition = "fold/cast: a cast is looked through only if it keeps the whole id"
	negativeBoundIsApart legal.Condition = "fold/sign: a negative bound lies in no row"
)

const longestRow = abi.Limit32 / protocol.FewestRows

// FindFold guesses the length of the rows into which the kernel cuts its global id, from the first
// quotient of the id by an argument or a constant. It returns the zero Fold if there is none.
func (it *Item) FindFold() protocol.Delinearization {
	for _, inst := range it.Func.Instructions() {
		if op := inst.Opcode(); op != llvm.UDiv && op != llvm.SDiv && op != llvm.LShr || unextended(inst.Operand(0)) != it.Param(GlobalID) {
			continue
		}
		if length := constantDivisor(inst); length >= protocol.ShortestRow && length <= longestRow {
			return protocol.Delinearization{Length: length}
		}
		params, _ := sources(inst.Operand(1))
		if len(params) != 1 || inst.Opcode() == llvm.LShr || params[0].Type().Bits() < 32 {
			continue
		}
		if arg := slices.Index(it.Func.Params(), params[0]) - int(NumInputs); arg >= 0 && it.Kernel.Args[arg].IsInteger() {
			return protocol.Delinearization{ByArg: true, Arg: arg}
		}
	}
	return protocol.Delinearization{}
}

// unextended looks through the conversions that cannot change an id or the length of a row.
func unextended(v llvm.Value) llvm.Value {
	if op := v.Opcode(); (op == llvm.ZExt || op == llvm.SExt || op == llvm.Trunc) && castKeepsID.Holds(v.Type().Bits() >= 32) {
		return v.Operand(0)
	}
	return v
}

// constantDivisor returns the number by which an instruction divides, for a quotient or a remainder, or zero.
func constantDivisor(inst llvm.Value) uint64 {
	n, constant := inst.Operand(1).Int()
	switch op := inst.Opcode(); {
	case !constant || n <= 0:
	case op.IsDivision():
		return uint64(n)
	case op == llvm.LShr:
		return 1 << n
	case op == llvm.And && n&(n+1) == 0:
		return uint64(n) + 1
	}
	return 0
}

// sources returns the parameters of which a value is a short function, or false if it is not one.
func sources(v llvm.Value) (params []llvm.Value, found bool) {
	const mostSteps = 32
	for steps, open := 0, []llvm.Value{v}; len(open) > 0; steps, open = steps+1, open[1:] {
		switch next := open[0]; {
		case steps > mostSteps, next.IsInstruction() && (next.Opcode() == llvm.Phi || next.TouchesMemory()):
			return nil, false
		case next.IsInstruction():
			open = append(open, next.Operands()...)
		case next.IsParam() && !slices.Contains(params, next):
			params = append(params, next)
		}
	}
	return params, true
}

// AssumeFold tells LLVM what lengths a row can have, so that it drops the guards that make those divisions total.
func (it *Item) AssumeFold(f protocol.Delinearization) {
	if f.ByArg {
		lengths := it.Index.Context().RangeAttribute(it.Arg(f.Arg).Type().Bits(), protocol.ShortestRow, longestRow+1)
		it.Func.AddAttribute(llvm.OnParam(int(NumInputs)+f.Arg), lengths)
	}
}

// Fold makes the first two global ids the column and the row of the work-item. The kernel's own id is
// computed from them, and those past the end of the range do nothing.
func (it *Item) Fold(f protocol.Delinearization) {
	x := folder{Item: it, Builder: it.Index.Context().NewBuilder(), length: it.Index.Const(int64(f.Length))}
	defer x.Dispose()
	if f.ByArg {
		x.length = it.Arg(f.Arg)
	}
	column, row := it.Param(GlobalID), it.Param(GlobalID+1)
	row.ReplaceUses(it.Index.Zero())
	if lastRowIsShort.Applies() {
		x.stopAtEnd()
	}
	users, code := column.Users(), it.Func.Instructions()
	start := x.Before(it.Func.Entry().First()).Mul(row, x.Resize(x.length, it.Index, false))
	start.MakeNoWrap()
	x.id = x.Add(start, column)
	x.id.MakeNoWrap()
	for _, user := range users {
		replaceOperand(user, column, x.id)
	}
	for _, inst := range code {
		if simpler := x.simplify(inst); !simpler.IsNil() {
			if inst.ReplaceUses(simpler); it.Audit != nil {
				x.auditReplacement(inst, simpler)
			}
		}
	}
	if !f.ByArg {
		it.Func.AddAttribute(llvm.OnParam(int(GlobalID)), x.RangeAttribute(it.Index.Bits(), 0, f.Length))
	}
}

type folder struct {
	*Item
	llvm.Builder
	length, id llvm.Value
}

func (x folder) isID(v llvm.Value) bool { return unextended(v) == x.id }

func (x folder) stopAtEnd() {
	entry, first := x.Func.Entry(), x.Func.Entry().First()
	for _, inst := range entry.Instructions() {
		if inst.Opcode() == llvm.Alloca {
			first = inst.Next()
		}
	}
	body, past := first.SplitBefore(), x.Func.AddBlock("")
	entry.Terminator().Erase()
	x.CondBr(x.AtEnd(entry).Compare(llvm.ULT, x.Param(GlobalID), x.Param(GlobalSize)), body, past)
	x.AtEnd(past).Ret()
}

// simplify returns an instruction's value in terms of the column and the row, or nil.
func (x folder) simplify(inst llvm.Value) llvm.Value {
	op := inst.Opcode()
	if op != llvm.ICmp && !op.IsBinary() {
		return llvm.Value{}
	}
	x.Before(inst)
	left, right := inst.Operand(0), inst.Operand(1)
	switch {
	case op == llvm.ICmp && x.isID(left) && x.isBound(right):
		return x.compare(inst.Predicate(), right)
	case op == llvm.ICmp && x.isID(right) && x.isBound(left):
		return x.compare(inst.Predicate().Swapped(), left)
	case !x.isID(left) || !x.dividesByLength(inst):
		return llvm.Value{}
	case op == llvm.URem, op == llvm.SRem, op == llvm.And:
		return x.Resize(x.Param(GlobalID), inst.Type(), false)
	}
	return x.Resize(x.Param(GlobalID+1), inst.Type(), false)
}

func (x folder) dividesByLength(inst llvm.Value) bool {
	if n, constant := x.length.Int(); constant {
		return constantDivisor(inst) != 0 && divisorIsLength.Holds(constantDivisor(inst) == uint64(n))
	}
	return inst.Opcode().IsDivision() && divisorIsLength.Holds(unextended(inst.Operand(1)) == x.length)
}

func (x folder) isBound(v llvm.Value) bool {
	params, found := sources(v)
	return found && !slices.Contains(params, x.Param(GlobalID)) && !slices.Contains(params, x.Param(GlobalID+1))
}

// compare compares the id with a bound by rows first, which a tile can test in advance.
func (x folder) compare(p llvm.Predicate, bound llvm.Value) llvm.Value {
	t := bound.Type()
	length, column, row := x.Resize(x.length, t, false), x.Resize(x.Param(GlobalID), t, false), x.Resize(x.Param(GlobalID+1), t, false)
	boundRow := x.Binary(llvm.UDiv, bound, length)
	result := x.Select(x.Compare(llvm.EQ, row, boundRow),
		x.Compare(p, column, x.Binary(llvm.URem, bound, length)), x.Compare(p, row, boundRow))
	if negativeBoundIsApart.Fails(p >= llvm.SGT) {
		return x.Select(x.Compare(llvm.SLT, bound, t.Zero()), x.Compare(p, t.Zero(), bound), result)
	}
	return result
}
