package transform

import "trefoil/compiler/llvm"

// cpuQuestions maps what built-ins may ask about the CPU to the feature that makes the answer yes.
var cpuQuestions = map[string]string{
	"__has_fma":    "fma",
	"__has_avx512": "avx512vl",
	// Only AMD has SSE4a, and its processors divide wide vectors about three times as fast as Intel's.
	"__has_fast_division": "sse4a",
}

// AnswerFeatures replaces the built-ins' questions about the CPU by constants.
func AnswerFeatures(m llvm.Module, machine llvm.Machine) {
	for name, feature := range cpuQuestions {
		question := m.Function(name)
		if question.IsNil() {
			continue
		}
		answer := question.ValueType().Result().Zero()
		if machine.Has(feature) {
			answer = answer.Type().Const(1)
		}
		for _, call := range question.Users() {
			call.Replace(answer)
		}
		question.Delete()
	}
}
