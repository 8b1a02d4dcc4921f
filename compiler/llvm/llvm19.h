// What LLVM-C has gained since version 19, as far as Trefoil uses it.
#ifndef TREFOIL_LLVM19_H
#define TREFOIL_LLVM19_H

#include <llvm-c/Transforms/PassBuilder.h>
#include <llvm/Config/llvm-config.h>

#if LLVM_VERSION_MAJOR == 19
LLVM_C_EXTERN_C_BEGIN

typedef enum { LLVMDbgRecordOther, LLVMDbgRecordDeclare } LLVMDbgRecordKind;

LLVMDbgRecordRef LLVMGetFirstDbgRecord(LLVMValueRef inst);
LLVMDbgRecordRef LLVMGetNextDbgRecord(LLVMDbgRecordRef record);
LLVMDbgRecordKind LLVMDbgRecordGetKind(LLVMDbgRecordRef record);
LLVMMetadataRef LLVMDbgRecordGetDebugLoc(LLVMDbgRecordRef record);
LLVMValueRef LLVMDbgVariableRecordGetValue(LLVMDbgRecordRef record, unsigned index);
LLVMMetadataRef LLVMDbgVariableRecordGetVariable(LLVMDbgRecordRef record);
LLVMErrorRef LLVMRunPassesOnFunction(LLVMValueRef function, const char *pipeline,
                                     LLVMTargetMachineRef machine, LLVMPassBuilderOptionsRef options);

LLVM_C_EXTERN_C_END
#endif

#endif
