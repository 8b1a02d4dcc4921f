package spirv

var comparisonOperations = map[string]operation{
	"OpIEqual": comparison("icmp eq"), "OpINotEqual": comparison("icmp ne"),
	"OpLogicalEqual": comparison("icmp eq"), "OpLogicalNotEqual": comparison("icmp ne"),
	"OpPtrEqual": comparison("icmp eq"), "OpPtrNotEqual": comparison("icmp ne"),
	"OpULessThan": comparison("icmp ult"), "OpULessThanEqual": comparison("icmp ule"),
	"OpUGreaterThan": comparison("icmp ugt"), "OpUGreaterThanEqual": comparison("icmp uge"),
	"OpSLessThan": comparison("icmp slt"), "OpSLessThanEqual": comparison("icmp sle"),
	"OpSGreaterThan": comparison("icmp sgt"), "OpSGreaterThanEqual": comparison("icmp sge"),
	"OpFOrdEqual": comparison("fcmp oeq"), "OpFOrdNotEqual": comparison("fcmp one"),
	"OpFOrdLessThan": comparison("fcmp olt"), "OpFOrdLessThanEqual": comparison("fcmp ole"),
	"OpFOrdGreaterThan": comparison("fcmp ogt"), "OpFOrdGreaterThanEqual": comparison("fcmp oge"),
	"OpFUnordEqual": comparison("fcmp ueq"), "OpFUnordNotEqual": comparison("fcmp une"),
	"OpFUnordLessThan": comparison("fcmp ult"), "OpFUnordLessThanEqual": comparison("fcmp ule"),
	"OpFUnordGreaterThan": comparison("fcmp ugt"), "OpFUnordGreaterThanEqual": comparison("fcmp uge"),
	"OpLessOrGreater": comparison("fcmp one"), "OpOrdered": comparison("fcmp ord"),
	"OpUnordered": comparison("fcmp uno"), "OpIsNan": classify("isnan"), "OpIsInf": classify("isinf"),
	"OpIsFinite": classify("isfinite"), "OpIsNormal": classify("isnormal"), "OpSignBitSet": classify("signbit"),
	"OpAny": func(r *reader) value { return r.reduce("or", r.conditions()) },
	"OpAll": func(r *reader) value { return r.reduce("and", r.conditions()) },
}

func comparison(name string) operation {
	return func(r *reader) value { return r.compare(name, r.value(), r.value()) }
}

func classify(name string) operation {
	return func(r *reader) value {
		x, answer := r.value(), intType
		if x.t.kind == vectorKind {
			answer = x.t.holding(integerType(x.t.element.bits))
		}
		return r.isTrue(r.call(answer, name, x))
	}
}

func (r *reader) isTrue(v value) value { return r.compare("icmp ne", v, zeroOf(v.t)) }

// conditions reads a vector of bools. Clang 22 passes the integers of OpenCL C in their place.
func (r *reader) conditions() value {
	v := r.value()
	if v.t.scalar().kind == intKind {
		return r.compare("icmp slt", v, zeroOf(v.t))
	}
	return v
}
