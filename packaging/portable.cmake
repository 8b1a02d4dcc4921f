# Settings for a build with the compilers, the old sysroot and the static LLVM of TREFOIL_TOOLCHAIN.
set(llvm_prefix ${TREFOIL_TOOLCHAIN})
set(go_tags portable)
string(REGEX REPLACE "gcc$" "g++" cxx "${CMAKE_C_COMPILER}")
set(cgo_environment "CC='${CMAKE_C_COMPILER}'" "CXX='${cxx}'" "CGO_CPPFLAGS=-isystem '${llvm_prefix}/include'")
include_directories(SYSTEM ${llvm_prefix}/include)

# The linker takes from the archives only what is used.
file(GLOB archives ${llvm_prefix}/lib/libclang*.a ${llvm_prefix}/lib/libLLVM*.a ${llvm_prefix}/lib/libPolly*.a)
list(APPEND archives ${llvm_prefix}/lib/libz.a ${llvm_prefix}/lib/libzstd.a)
if(CMAKE_CROSSCOMPILING)
    add_library(older-glibc STATIC packaging/older_glibc.c)
    set_target_properties(older-glibc PROPERTIES POSITION_INDEPENDENT_CODE ON)
    list(APPEND archives ${PROJECT_BINARY_DIR}/libolder-glibc.a)
endif()
list(JOIN archives "\"\n\"" archives)
file(CONFIGURE OUTPUT llvm.link CONTENT [[
-static-libstdc++ -static-libgcc -Wl,--gc-sections,--exclude-libs,ALL,--undefined=_dl_find_object
-Wl,--start-group "${archives}" -Wl,--end-group -lrt -ldl -lpthread -lm
]])
set(llvm_link_flags "-extldflags \"'@${PROJECT_BINARY_DIR}/llvm.link'\"")
