cmake_minimum_required(VERSION 3.25)

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS cl/release.go)
file(STRINGS cl/release.go release REGEX "^const Release")
string(REGEX MATCH "[0-9.]+" release "${release}")
project(Trefoil VERSION ${release} DESCRIPTION "OpenCL for the CPU" LANGUAGES C)

set(CMAKE_C_STANDARD 17)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_options(-O2 -g -Wall -Werror)

find_package(Threads REQUIRED)

set(TREFOIL_TOOLCHAIN "" CACHE PATH "An environment of packaging/environment.yml, for a build that needs only glibc")
if(TREFOIL_TOOLCHAIN)
    include(packaging/portable.cmake)
else()
    set(llvm_prefix /usr/lib/llvm-22)
endif()
set(test_seconds 600)
if(CMAKE_CROSSCOMPILING)
    include(cmake/cross.cmake)
endif()
include(cmake/go.cmake)

# The parts find each other by relative path, so the build tree has the layout of an installation.
set(TREFOIL_STUB ${PROJECT_BINARY_DIR}/lib/libtrefoil.so)
set(TREFOIL_CORE ${PROJECT_BINARY_DIR}/lib/trefoil/libtrefoil-core.so)
set(TREFOIL_ARCHIVE ${PROJECT_BINARY_DIR}/lib/trefoil/builtins.pack)
set(TREFOIL_BUILD_ID ${PROJECT_BINARY_DIR}/lib/trefoil/build-id)
set(TREFOIL_TOOL ${PROJECT_BINARY_DIR}/bin/trefoil)
set(TREFOIL_VENDORS ${PROJECT_BINARY_DIR}/vendors)

# The id is a digest of the finished parts, kept beside them, so a change to one relinks no other.
add_custom_target(build-id ALL
    COMMAND ${CMAKE_COMMAND} -DOUTPUT=${TREFOIL_BUILD_ID}
        "-DPARTS=${TREFOIL_STUB};${TREFOIL_CORE};${TREFOIL_TOOL};${TREFOIL_ARCHIVE}"
        -P ${PROJECT_SOURCE_DIR}/cmake/build-id.cmake
    COMMENT "Computing the build id"
    VERBATIM)

set(platform_answers ${PROJECT_BINARY_DIR}/generated/platform_answers.h)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/generated)
add_custom_command(OUTPUT ${platform_answers}
    COMMAND ${CMAKE_COMMAND} -E env ${native_go_environment} ${GO} run ./icd/generate ${platform_answers}
    DEPENDS icd/generate/main.go api/platform.go cl/features.go
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
    VERBATIM)
file(GLOB stub_sources CONFIGURE_DEPENDS icd/*.c)
add_library(stub SHARED ${stub_sources} internal/thread/thread.c ${platform_answers})
set_target_properties(stub PROPERTIES
    OUTPUT_NAME trefoil
    LIBRARY_OUTPUT_DIRECTORY lib
    C_VISIBILITY_PRESET hidden)
target_include_directories(stub PRIVATE include ${PROJECT_BINARY_DIR}/generated)
target_compile_definitions(stub PRIVATE _GNU_SOURCE)
target_link_libraries(stub PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
target_link_options(stub PRIVATE LINKER:-Bsymbolic,-z,nodelete,-z,defs)
add_dependencies(stub go-runtime)
add_dependencies(build-id stub)
file(CONFIGURE OUTPUT ${TREFOIL_VENDORS}/trefoil.icd CONTENT "${TREFOIL_STUB}\n")

# Go must not send SIGURG inside the host, and cannot be unloaded from it. Its debug information would
# only draw warnings from gdb and Valgrind in those who debug their own programs.
# It must not check pointers: the user_data of a callback may hold any bits.
# The first of the C flags is for cgo, which then writes the calls that tsan.h describes; the second undoes it for cc.
set(core_debug_settings asyncpreemptoff=1,cgocheck=0,invalidptr=0)
set(core_c_flags "-fsanitize=thread -fno-sanitize=all -O2 -g -include '${PROJECT_SOURCE_DIR}/cmake/go-runtime/tsan.h'")
go_target(core ${TREFOIL_CORE} capi -buildmode=c-shared -overlay=${go_runtime}/library.json
    "-ldflags=-w -X=runtime.godebugDefault=${core_debug_settings} -extldflags=-Wl,-Bsymbolic,-z,nodelete"
    ENVIRONMENT "CGO_CFLAGS=${core_c_flags}")
if(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
    add_custom_command(TARGET core POST_BUILD
        COMMAND ${CMAKE_COMMAND} -E env ${native_go_environment} ${GO} run ./cmake/go-runtime/prologues ${TREFOIL_CORE}
        WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
        VERBATIM)
endif()
add_dependencies(build-id core)

# The compiler calls LLVM millions of times, with handles that are not Go's, so checking them only takes time.
go_target(tool ${TREFOIL_TOOL} cmd/trefoil "-ldflags=-X=runtime.godebugDefault=cgocheck=0 ${llvm_link_flags}")
add_dependencies(build-id tool)
if(TARGET older-glibc)
    add_dependencies(tool older-glibc)
endif()

if(CMAKE_CROSSCOMPILING)
    add_custom_target(builtins
        COMMAND ${CMAKE_COMMAND} -E copy_if_different ${TREFOIL_NATIVE}/lib/trefoil/builtins.pack ${TREFOIL_ARCHIVE}
        BYPRODUCTS ${TREFOIL_ARCHIVE}
        VERBATIM)
else()
    add_subdirectory(compiler/builtins)
endif()
add_dependencies(build-id builtins)

include(cmake/install.cmake)
if(TREFOIL_TOOLCHAIN)
    return()
endif()

# add_client_test(AREA/NAME COMMAND...) runs a program on Trefoil alone, with an empty code cache. Its label is AREA.
function(add_client_test name)
    cmake_path(GET name PARENT_PATH area)
    add_test(NAME ${name} COMMAND ${PROJECT_SOURCE_DIR}/tests/support/isolated.sh ${ARGN})
    set_tests_properties(${name} PROPERTIES LABELS ${area} TIMEOUT ${test_seconds}
        ENVIRONMENT OCL_ICD_VENDORS=${TREFOIL_VENDORS})
endfunction()

set(python ${sysroot}/usr/bin/python3)
enable_testing()
add_custom_target(tests)
foreach(folder tests bench examples)
    add_subdirectory(${folder} EXCLUDE_FROM_ALL)
endforeach()
