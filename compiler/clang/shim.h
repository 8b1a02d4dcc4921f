// The C interface of the shim over Clang's front end.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
    uintptr_t handle; // passed to the callbacks
    void *context;    // an LLVMContextRef
    char **args;
    size_t arg_count;
    uint64_t max_tokens;
    size_t max_parser_stack;
    bool keep_inlines;

    void *module; // the result: an LLVMModuleRef, or null
    bool uses_clock, lowers_alignment;
} ClangJob;

typedef struct {
    int error; // an errno, or 0
    bool is_directory;
    uint64_t id;
    const char *data; // followed by a zero byte; valid until the job ends
    size_t size;
} ClangFile;

typedef enum { CLANG_TOKEN_LIMIT, CLANG_NESTING_LIMIT } ClangLimit;

void clangCompile(ClangJob *job);

// Implemented in Go.
void clangLookUp(uintptr_t handle, char *path, ClangFile *file);
void clangLog(uintptr_t handle, char *text, size_t size);
void clangOverload(uintptr_t handle, char *name);
void clangInline(uintptr_t handle, char *symbol);
void clangPassedLimit(uintptr_t handle, ClangLimit limit, char *place);

#ifdef __cplusplus
}
#endif
