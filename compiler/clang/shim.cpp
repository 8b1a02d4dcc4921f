// Runs Clang's front end, with files and diagnostics routed through Go.
#include "shim.h"

#include "constraints.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/GlobalDecl.h>
#include <clang/CodeGen/ModuleBuilder.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Frontend/MultiplexConsumer.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Sema/Sema.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/VirtualFileSystem.h>
#include <llvm/Support/thread.h>

namespace {

// Semantic analysis and code generation recurse more deeply than the parser, whose depth is watched.
constexpr unsigned StackPerParserStack = 16;

// A long token counts as several, because pasting can double its length.
constexpr unsigned BytesPerToken = 16;

class GoFile : public llvm::vfs::File {
  public:
    GoFile(llvm::vfs::Status status, llvm::StringRef content) : stat(std::move(status)), content(content) {}

    llvm::ErrorOr<llvm::vfs::Status> status() override { return stat; }
    std::error_code close() override { return {}; }
    llvm::ErrorOr<std::unique_ptr<llvm::MemoryBuffer>> getBuffer(const llvm::Twine &name, int64_t, bool,
                                                                 bool) override {
        return llvm::MemoryBuffer::getMemBuffer(content, name.str());
    }

  private:
    llvm::vfs::Status stat;
    llvm::StringRef content;
};

class GoFileSystem : public llvm::vfs::FileSystem {
  public:
    explicit GoFileSystem(uintptr_t handle) : handle(handle) {}

    llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>> openFileForRead(const llvm::Twine &path) override {
        std::string name = path.str();
        ClangFile file{};
        clangLookUp(handle, name.data(), &file);
        if (file.error != 0)
            return std::error_code(file.error, std::generic_category());
        using namespace llvm::sys::fs;
        file_type type = file.is_directory ? file_type::directory_file : file_type::regular_file;
        llvm::vfs::Status stat(name, UniqueID(0, file.id), {}, 0, 0, file.size, type, all_read);
        return std::make_unique<GoFile>(std::move(stat), llvm::StringRef(file.data, file.size));
    }
    llvm::ErrorOr<llvm::vfs::Status> status(const llvm::Twine &path) override {
        auto file = openFileForRead(path);
        return file ? (*file)->status() : file.getError();
    }
    llvm::vfs::directory_iterator dir_begin(const llvm::Twine &, std::error_code &error) override {
        error = std::make_error_code(std::errc::not_supported);
        return {};
    }
    llvm::ErrorOr<std::string> getCurrentWorkingDirectory() const override { return std::string(); }
    std::error_code setCurrentWorkingDirectory(const llvm::Twine &) override { return {}; }

  private:
    uintptr_t handle;
};

class GoLog : public llvm::raw_ostream {
  public:
    explicit GoLog(uintptr_t handle) : handle(handle) { SetBuffered(); }
    ~GoLog() override { flush(); }

  private:
    void write_impl(const char *text, size_t size) override {
        clangLog(handle, const_cast<char *>(text), size);
    }
    uint64_t current_pos() const override { return 0; }

    uintptr_t handle;
};

// Counts macro expansions and tokens, those in arguments and directives too, and measures the
// parser's stack.
class Watcher : public clang::PPCallbacks {
  public:
    Watcher(const ClangJob &job, const clang::SourceManager &sources) : job(job), sources(sources) {}

    void step(const clang::Token &token) {
        bool deep = stackPointer() < base - job.max_parser_stack;
        count += 1 + (token.isAnnotation() ? 0 : token.getLength() / BytesPerToken);
        if (!deep && count <= job.max_tokens)
            return;
        std::string place = sources.getExpansionLoc(token.getLocation()).printToString(sources);
        clangPassedLimit(job.handle, deep ? CLANG_NESTING_LIMIT : CLANG_TOKEN_LIMIT, place.data());
    }

  private:
    void MacroExpands(const clang::Token &name, const clang::MacroDefinition &, clang::SourceRange,
                      const clang::MacroArgs *) override {
        step(name);
    }

    static uintptr_t stackPointer() { return reinterpret_cast<uintptr_t>(__builtin_frame_address(0)); }

    const ClangJob &job;
    const clang::SourceManager &sources;
    uintptr_t base = stackPointer();
    uint64_t count = 0;
};

void watchTokens(const ClangJob &job, clang::Preprocessor &preprocessor) {
    auto watcher = std::make_unique<Watcher>(job, preprocessor.getSourceManager());
    preprocessor.setPreprocessToken(true);
    preprocessor.setTokenWatcher([w = watcher.get(), constraints = ConstraintRewriter(preprocessor)](
                                     const clang::Token &token) mutable {
        w->step(token);
        constraints.step(const_cast<clang::Token &>(token)); // It is the parser's own, and not constant.
    });
    preprocessor.addPPCallbacks(std::move(watcher));
}

// Reports each function that the source, outside the system's headers, declares as one of several overloads.
void reportOverloads(const ClangJob &job, clang::ASTContext &ast) {
    for (clang::Decl *declaration : ast.getTranslationUnitDecl()->decls()) {
        clang::FunctionDecl *function = declaration->getAsFunction();
        if (!function || function->isImplicit() ||
            ast.getSourceManager().isInSystemHeader(function->getLocation()))
            continue;
        auto *overloadable = function->getAttr<clang::OverloadableAttr>();
        if (ast.getLangOpts().CPlusPlus ? !function->isExternC()
                                        : overloadable && !overloadable->isInherited())
            clangOverload(job.handle, function->getNameAsString().data());
    }
}

bool lowersAlignment(clang::ASTContext &ast) {
    // This is a copy, since laying out a type may add types.
    const std::vector<clang::Type *> types(ast.getTypes().begin(), ast.getTypes().end());
    return llvm::any_of(types, [&](const clang::Type *type) {
        auto *named = llvm::dyn_cast<clang::TypedefType>(type);
        return named && named->getDecl()->hasAttr<clang::AlignedAttr>() && !named->getDecl()->isTemplated() &&
               !type->isDependentType() && !type->isIncompleteType() &&
               ast.getTypeAlign(type) < ast.getTypeAlign(type->getCanonicalTypeInternal());
    });
}

// Reports the inline definitions, and has them emitted. Clang would leave out a kernel that nothing calls,
// and a function that it does not mean to inline. This runs last, as a later declaration can make a
// definition external.
class Inlines : public clang::ASTConsumer {
  public:
    Inlines(const ClangJob &job, clang::CodeGenerator &generator) : job(job), generator(generator) {}

  private:
    void HandleTranslationUnit(clang::ASTContext &ast) override {
        if (!ast.getDiagnostics().hasErrorOccurred())
            visit(*ast.getTranslationUnitDecl());
    }

    void visit(clang::DeclContext &scope) {
        for (clang::Decl *declaration : scope.decls()) {
            auto *function = llvm::dyn_cast<clang::FunctionDecl>(declaration);
            if (function && function->doesThisDeclarationHaveABody() && !function->isDependentContext())
                visitDefinition(*function);
            else if (llvm::isa<clang::LinkageSpecDecl, clang::NamespaceDecl>(declaration))
                visit(*llvm::cast<clang::DeclContext>(declaration));
        }
    }

    void visitDefinition(clang::FunctionDecl &function) {
        clang::ASTContext &ast = function.getASTContext();
        clang::GVALinkage linkage = ast.GetGVALinkageForFunction(&function);
        bool kernel = function.hasAttr<clang::DeviceKernelAttr>();
        if (linkage != clang::GVA_AvailableExternally && !(kernel && linkage == clang::GVA_DiscardableODR))
            return;
        function.addAttr(clang::WeakAttr::CreateImplicit(ast));
        clang::GlobalDecl global(&function);
        if (kernel || job.keep_inlines)
            generator.GetAddrOfGlobal(global, false);
        clangInline(job.handle, generator.GetMangledName(global).str().data());
    }

    const ClangJob &job;
    clang::CodeGenerator &generator;
};

// Clang ties some extensions to OpenCL C 2.0, and warns of the pragmas of others. The device offers its
// extensions in every version. OpenCLOptions has no setter for that, but its table is its only member.
void acceptPragmas(clang::OpenCLOptions &options) {
    using Table = clang::OpenCLOptions::OpenCLOptionInfoMap;
    static_assert(sizeof options == sizeof(Table));
    for (auto &extension : reinterpret_cast<Table &>(options))
        if (extension.getKey().starts_with("cl_")) {
            extension.getValue().Avail = 100;
            extension.getValue().WithPragma = true;
        }
}

// Generates IR and no more. Clang's own actions also set up the optimizer and the code generator.
class Action : public clang::ASTFrontendAction {
  public:
    explicit Action(ClangJob &job) : job(job) {}

  private:
    std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance &instance,
                                                          llvm::StringRef name) override {
        std::unique_ptr<clang::CodeGenerator> consumer(clang::CreateLLVMCodeGen(
            instance.getDiagnostics(), name, &instance.getVirtualFileSystem(), instance.getHeaderSearchOpts(),
            instance.getPreprocessorOpts(), instance.getCodeGenOpts(),
            *static_cast<llvm::LLVMContext *>(job.context)));
        generator = consumer.get();
        std::vector<std::unique_ptr<clang::ASTConsumer>> consumers;
        consumers.push_back(std::make_unique<Inlines>(job, *generator));
        consumers.push_back(std::move(consumer));
        return std::make_unique<clang::MultiplexConsumer>(std::move(consumers));
    }

    void ExecuteAction() override {
        clang::CompilerInstance &instance = getCompilerInstance();
        watchTokens(job, instance.getPreprocessor());
        instance.createSema(getTranslationUnitKind(), nullptr);
        acceptPragmas(instance.getSema().getOpenCLOptions());
        ASTFrontendAction::ExecuteAction();
        reportOverloads(job, instance.getASTContext());
        job.uses_clock = instance.getPreprocessor().SawDateOrTime();
        if (instance.getDiagnostics().hasErrorOccurred())
            return;
        job.lowers_alignment = lowersAlignment(instance.getASTContext());
        job.module = std::unique_ptr<llvm::Module>(generator->ReleaseModule()).release();
    }

    ClangJob &job;
    clang::CodeGenerator *generator = nullptr;
};

// Gives an instance its files and its log.
void connect(clang::CompilerInstance &instance, llvm::IntrusiveRefCntPtr<GoFileSystem> files, GoLog &log) {
    instance.setVirtualFileSystem(files);
    instance.createDiagnostics(new clang::TextDiagnosticPrinter(log, instance.getDiagnosticOpts()));
    instance.setVerboseOutputStream(log);
}

void compile(ClangJob &job) {
    auto files = llvm::makeIntrusiveRefCnt<GoFileSystem>(job.handle);
    GoLog log(job.handle);
    // The arguments configure the diagnostics, so errors in the arguments need an instance of their own.
    clang::CompilerInstance reader, instance;
    connect(reader, files, log);
    if (!clang::CompilerInvocation::CreateFromArgs(instance.getInvocation(), {job.args, job.arg_count},
                                                   reader.getDiagnostics()))
        return;
    connect(instance, files, log);
    Action action(job);
    instance.ExecuteAction(action);
}

} // namespace

void clangCompile(ClangJob *job) {
    std::optional<unsigned> stack = job->max_parser_stack * StackPerParserStack;
    llvm::thread(stack, [job] { compile(*job); }).join();
}
