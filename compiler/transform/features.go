package transform

import "trefoil/compiler/llvm"

// cpuQuestions maps what built-ins may ask about the CPU to the feature that makes the answer yes.
var cpuQuestions = map[string]string{
	"__has_fma":               "fma",
	"__has_math_instructions": "avx512vl",
	// Only AMD has SSE4a, and its processors divide wide vectors about three times as fast as Intel's.
	"__has_fast_division": "sse4a",
}

// AnswerFeatures replaces the built-ins' questions about the CPU and its treatment of denormals by
// constants.
func AnswerFeatures(m llvm.Module, machine llvm.Machine, flushesDenormals bool) {
	for name, feature := range cpuQuestions {
		answerQuestion(m.Function(name), machine.Has(feature))
	}
	answerQuestion(m.Function("__flushes_denormals"), flushesDenormals)
}

func answerQuestion(question llvm.Value, yes bool) {
	if question.IsNil() {
		return
	}
	answer := question.ValueType().Result().Zero()
	if yes {
		answer = answer.Type().Const(1)
	}
	for _, call := range question.Users() {
		call.Replace(answer)
	}
	question.Delete()
}
