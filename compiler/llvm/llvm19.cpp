#include "llvm19.h"

#if LLVM_VERSION_MAJOR == 19
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/DebugProgramInstruction.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Target/TargetMachine.h>

using namespace llvm;

LLVMDbgRecordRef LLVMGetFirstDbgRecord(LLVMValueRef inst) {
    auto records = unwrap<Instruction>(inst)->getDbgRecordRange();
    return records.empty() ? nullptr : wrap(&*records.begin());
}

LLVMDbgRecordRef LLVMGetNextDbgRecord(LLVMDbgRecordRef record) {
    auto next = std::next(unwrap(record)->getIterator());
    return next == unwrap(record)->getMarker()->getDbgRecordRange().end() ? nullptr : wrap(&*next);
}

LLVMDbgRecordKind LLVMDbgRecordGetKind(LLVMDbgRecordRef record) {
    auto *variable = dyn_cast<DbgVariableRecord>(unwrap(record));
    return variable && variable->isDbgDeclare() ? LLVMDbgRecordDeclare : LLVMDbgRecordOther;
}

LLVMMetadataRef LLVMDbgRecordGetDebugLoc(LLVMDbgRecordRef record) {
    return wrap(unwrap(record)->getDebugLoc().get());
}

LLVMValueRef LLVMDbgVariableRecordGetValue(LLVMDbgRecordRef record, unsigned index) {
    return wrap(unwrap<DbgVariableRecord>(record)->getValue(index));
}

LLVMMetadataRef LLVMDbgVariableRecordGetVariable(LLVMDbgRecordRef record) {
    return wrap(unwrap<DbgVariableRecord>(record)->getVariable());
}

LLVMErrorRef LLVMRunPassesOnFunction(LLVMValueRef function, const char *pipeline,
                                     LLVMTargetMachineRef machine, LLVMPassBuilderOptionsRef) {
    PassBuilder builder(reinterpret_cast<TargetMachine *>(machine));
    LoopAnalysisManager loops;
    FunctionAnalysisManager functions;
    CGSCCAnalysisManager cycles;
    ModuleAnalysisManager modules;
    builder.registerLoopAnalyses(loops);
    builder.registerFunctionAnalyses(functions);
    builder.registerCGSCCAnalyses(cycles);
    builder.registerModuleAnalyses(modules);
    builder.crossRegisterProxies(loops, functions, cycles, modules);
    FunctionPassManager passes;
    if (Error error = builder.parsePassPipeline(passes, pipeline))
        return wrap(std::move(error));
    passes.run(*unwrap<Function>(function), functions);
    return LLVMErrorSuccess;
}
#endif
