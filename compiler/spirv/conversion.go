package spirv

var conversionOperations = map[string]operation{
	"OpConvertFToU":    conversion{"fptoui", true, false, false}.translate,
	"OpConvertFToS":    conversion{"fptosi", true, true, false}.translate,
	"OpConvertUToF":    conversion{"uitofp", false, true, false}.translate,
	"OpConvertSToF":    conversion{"sitofp", true, true, false}.translate,
	"OpUConvert":       conversion{"", false, false, false}.translate,
	"OpSConvert":       conversion{"", true, true, false}.translate,
	"OpFConvert":       conversion{"", true, true, false}.translate,
	"OpSatConvertSToU": conversion{"", true, false, true}.translate,
	"OpSatConvertUToS": conversion{"", false, true, true}.translate,
}

type conversion struct {
	cast                            string // in LLVM, unless only the width changes
	fromSigned, toSigned, saturates bool
}

func (c conversion) translate(r *reader) value {
	v, to, suffix := r.value(), r.resultType, ""
	if c.saturates || r.resultDecorations().has("SaturatedConversion") {
		suffix = "_sat"
	}
	if mode, rounds := r.resultDecorations().number("FPRoundingMode"); rounds {
		suffix += r.roundingSuffix(mode)
	}
	switch {
	case suffix != "":
		return r.call(to, "convert_"+to.withSign(c.toSigned).sourceName()+suffix, v.withSign(c.fromSigned))
	case c.cast != "":
		return r.cast(c.cast, v, to)
	}
	return r.resize(v, to, c.fromSigned)
}

func (r *reader) roundingSuffix(mode uint32) string {
	suffixes := []string{"_rte", "_rtz", "_rtp", "_rtn"}
	r.require(int(mode) < len(suffixes), "%d is not a rounding mode", mode)
	return suffixes[mode]
}

// resize changes the width of numbers.
func (r *reader) resize(v value, to *typ, signed bool) value {
	switch narrows, float := to.scalar().bits < v.t.scalar().bits, to.scalar().kind == floatKind; {
	case float && narrows:
		return r.cast("fptrunc", v, to)
	case float:
		return r.cast("fpext", v, to)
	case narrows:
		return r.cast("trunc", v, to)
	case signed:
		return r.cast("sext", v, to)
	}
	return r.cast("zext", v, to)
}
