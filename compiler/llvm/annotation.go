package llvm

/*
#include "shim.h"
#include <llvm-c/DebugInfo.h>
*/
import "C"

import "unsafe"

// Node is a metadata node.
type Node struct{ c C.LLVMMetadataRef }

// NodeOf returns the node that lists others.
func (c Context) NodeOf(elements ...Node) Node {
	first := (*C.LLVMMetadataRef)(unsafe.Pointer(unsafe.SliceData(elements)))
	return Node{C.LLVMMDNodeInContext2(c.c, first, C.size_t(len(elements)))}
}

// TextNode returns a string, for use in a node.
func (c Context) TextNode(s string) Node {
	text, size := cText(s)
	return Node{C.LLVMMDStringInContext2(c.c, text, size)}
}

// Node returns a constant, for use in a node.
func (v Value) Node() Node { return Node{C.LLVMValueAsMetadata(v.c)} }

// NewAliasDomain returns a new domain of alias scopes.
func (c Context) NewAliasDomain() Node { return Node{C.ShimNewAliasScope(c.c, nil)} }

// NewAliasScope returns a new alias scope in a domain.
func (c Context) NewAliasScope(domain Node) Node { return Node{C.ShimNewAliasScope(c.c, domain.c)} }

func (c Context) annotationKind(name string) C.unsigned {
	text, size := cText(name)
	return C.LLVMGetMDKindIDInContext(c.c, text, C.unsigned(size))
}

// Annotate attaches a node to an instruction under a name such as "noalias". A nil node detaches.
func (v Value) Annotate(name string, n Node) {
	c := v.Type().Context()
	var attached C.LLVMValueRef
	if n.c != nil {
		attached = C.LLVMMetadataAsValue(c.c, n.c)
	}
	C.LLVMSetMetadata(v.c, c.annotationKind(name), attached)
}

// IsAnnotated reports whether an instruction has a node under that name.
func (v Value) IsAnnotated(name string) bool {
	return C.LLVMGetMetadata(v.c, v.Type().Context().annotationKind(name)) != nil
}

// CopyAliasInfo gives a memory access the alias scopes and the invariance of another.
func (v Value) CopyAliasInfo(from Value) { C.ShimCopyAliasInfo(v.c, from.c) }

// Line returns the source line of an instruction, or 0.
func (v Value) Line() int { return int(C.LLVMGetDebugLocLine(v.c)) }

// CopyAnnotation gives an instruction the node that another has under a name, if any.
func (v Value) CopyAnnotation(name string, from Value) {
	kind := v.Type().Context().annotationKind(name)
	C.LLVMSetMetadata(v.c, kind, C.LLVMGetMetadata(from.c, kind))
}

// BranchWeights returns the "prof" annotation of a branch whose targets are taken in that ratio.
func (c Context) BranchWeights(yes, no int64) Node {
	return c.NodeOf(c.TextNode("branch_weights"), c.Int(32).Const(yes).Node(), c.Int(32).Const(no).Node())
}

// LoopHints returns a new "llvm.loop" annotation, which refers to itself and then to the hints.
func (c Context) LoopHints(hints ...Node) Node {
	self := C.LLVMTemporaryMDNode(c.c, nil, 0)
	node := c.NodeOf(append([]Node{{self}}, hints...)...)
	C.LLVMMetadataReplaceAllUsesWith(self, node.c)
	return node
}

// LoopHint returns the number, if any, of a hint in the "llvm.loop" annotation of a branch.
func (v Value) LoopHint(name string) (number int64, found bool) {
	node := Value{C.LLVMGetMetadata(v.c, v.Type().Context().annotationKind("llvm.loop"))}
	if node.IsNil() {
		return 0, false
	}
	for _, hint := range node.Operands()[1:] {
		if words := hint.Operands(); len(words) > 0 && !words[0].IsNil() && words[0].Text() == name {
			number, _ = words[len(words)-1].Int()
			return number, true
		}
	}
	return 0, false
}

// UnlikelyTarget returns which of a conditional branch's targets is annotated as rare, or -1.
func (v Value) UnlikelyTarget() int {
	const rare = 16
	node := Value{C.LLVMGetMetadata(v.c, v.Type().Context().annotationKind("prof"))}
	if node.IsNil() {
		return -1
	}
	operands := node.Operands()
	yes, _ := operands[len(operands)-2].Int()
	no, _ := operands[len(operands)-1].Int()
	switch yes, no = int64(uint32(yes)), int64(uint32(no)); {
	case yes*rare < no:
		return 0
	case no*rare < yes:
		return 1
	}
	return -1
}
