package spirv

var relations = map[string]string{
	"Equal": "eq", "NotEqual": "ne", "LessThan": "lt", "LessThanEqual": "le",
	"GreaterThan": "gt", "GreaterThanEqual": "ge",
}

func comparisonOperations() map[string]operation {
	table := map[string]operation{
		"OpLessOrGreater": comparison("fcmp one"), "OpOrdered": comparison("fcmp ord"),
		"OpUnordered": comparison("fcmp uno"), "OpIsNan": classify("isnan"), "OpIsInf": classify("isinf"),
		"OpIsFinite": classify("isfinite"), "OpIsNormal": classify("isnormal"), "OpSignBitSet": classify("signbit"),
		"OpAny": func(r *reader) value { return r.reduce("or", r.conditions()) },
		"OpAll": func(r *reader) value { return r.reduce("and", r.conditions()) },
	}
	for name, code := range relations {
		forms := map[string]string{"FOrd": "fcmp o", "FUnord": "fcmp u", "U": "icmp u", "S": "icmp s"}
		if code == "eq" || code == "ne" {
			forms = map[string]string{
				"FOrd": "fcmp o", "FUnord": "fcmp u", "I": "icmp ", "Logical": "icmp ", "Ptr": "icmp ",
			}
		}
		for prefix, form := range forms {
			table["Op"+prefix+name] = comparison(form + code)
		}
	}
	return table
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
