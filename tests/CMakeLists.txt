file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(support STATIC ${support_sources})
target_include_directories(support PUBLIC . ../include)
target_compile_definitions(support PUBLIC _GNU_SOURCE
    BUILD_DIR="${PROJECT_BINARY_DIR}" SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_compile_options(support PUBLIC -O1 -ffp-contract=off)
target_link_libraries(support PUBLIC OpenCL m Threads::Threads ${CMAKE_DL_LIBS})

# Each AREA/NAME.c is a program and a test. An area's libraries_AREA names what else it links.
set(libraries_math mpfr)
file(GLOB programs CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*.c)
list(FILTER programs EXCLUDE REGEX ^support/)
if(CMAKE_CROSSCOMPILING)
    list(FILTER programs EXCLUDE REGEX ^mutants/)
endif()
foreach(source IN LISTS programs)
    cmake_path(GET source PARENT_PATH area)
    cmake_path(GET source STEM name)
    set(target test-${area}-${name})
    add_executable(${target} ${source})
    set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY ${area})
    target_link_libraries(${target} PRIVATE support ${libraries_${area}})
    add_dependencies(tests ${target})
    add_test(NAME ${area}/${name} COMMAND ${target})
    set_tests_properties(${area}/${name} PROPERTIES
        LABELS c TIMEOUT ${test_seconds} ENVIRONMENT OCL_ICD_VENDORS=${TREFOIL_VENDORS})
    if(area MATCHES "^(legality|vector|barrier)$")
        add_test(NAME audit/${area}/${name} COMMAND ${target})
        set_tests_properties(audit/${area}/${name} PROPERTIES
            LABELS audit TIMEOUT ${test_seconds}
            ENVIRONMENT "OCL_ICD_VENDORS=${TREFOIL_VENDORS};TREFOIL_PASSES=audit")
    endif()
endforeach()

file(GLOB stand_in_sources CONFIGURE_DEPENDS devices/driver/*.c)
add_library(stand-in SHARED ${stand_in_sources})
set_target_properties(stand-in PROPERTIES OUTPUT_NAME cuda SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY devices/driver)
target_compile_definitions(stand-in PRIVATE _GNU_SOURCE)
add_dependencies(test-devices-cuda stand-in)
add_dependencies(test-devices-drivers stand-in)

# Under QEMU, no sanitizer finds room for its shadow memory. Go's race detector is one of them.
if(NOT CMAKE_CROSSCOMPILING)
    set(sanitizers address thread leak)
    set(race -race)
endif()

# The layouts of older sanitizers do not allow for the 32 random bits that later kernels give to addresses.
foreach(sanitizer IN LISTS sanitizers)
    set(target test-host-${sanitizer}-sanitizer)
    add_executable(${target} host/sanitized/program.c)
    target_compile_options(${target} PRIVATE -fsanitize=${sanitizer})
    target_link_libraries(${target} PRIVATE support -fsanitize=${sanitizer})
    add_dependencies(tests ${target})
    add_test(NAME host/${sanitizer}-sanitizer COMMAND setarch --addr-no-randomize $<TARGET_FILE:${target}>)
    set_tests_properties(host/${sanitizer}-sanitizer PROPERTIES LABELS c TIMEOUT ${test_seconds})
endforeach()

add_test(NAME builtins/overloads COMMAND ${python} -B ${CMAKE_CURRENT_SOURCE_DIR}/builtins/overloads.py)
set_tests_properties(builtins/overloads PROPERTIES
    TIMEOUT ${test_seconds} ENVIRONMENT OCL_ICD_VENDORS=${TREFOIL_VENDORS})

# add_go_test(NAME ARG...) runs go test. It shares compiled packages with the build.
function(add_go_test name)
    if(CMAKE_CROSSCOMPILING)
        set(show_skips -v)
    endif()
    add_test(NAME go/${name} COMMAND ${GO} test -count=1 -vet=off -timeout=${test_seconds}s ${show_skips} ${ARGN}
        WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
    set_tests_properties(go/${name} PROPERTIES
        LABELS go TIMEOUT ${test_seconds} ENVIRONMENT "${go_environment};OCL_ICD_VENDORS=${TREFOIL_VENDORS}")
endfunction()

# The race detector is for the library: the compiler does its work on one thread, mostly inside LLVM.
add_go_test(library ${race} ./api/... ./capi/... ./cl/... ./core/... ./device/... ./internal/...)
add_go_test(compiler ./compiler/... ./cmd/...)
add_go_test(black-box ./tests/... ./bench/... ./icd/...)

# Generated kernels, in shards that run side by side. Each kernel gets one of the settings in turn.
# Half run under audit, and half as users would run them.
go_target(generated-kernels ${CMAKE_CURRENT_BINARY_DIR}/generated tests/generated)
add_dependencies(tests generated-kernels)
math(EXPR kernel_seconds "${test_seconds} / 20")
set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated -limit ${kernel_seconds}s)
add_client_test(generated/0 ${generated} -seed 0 -kernels 100 -rotate)
add_client_test(generated/100 ${generated} -seed 100 -kernels 100 -rotate -audit)
add_client_test(generated/200 ${generated} -seed 200 -kernels 100 -rotate)
add_client_test(generated/300 ${generated} -seed 300 -kernels 100 -rotate -audit)
add_client_test(generated/checked ${generated} -seed 500 -kernels 40 -without unspecified
    -with "TREFOIL_CHECK=1 TREFOIL_PASSES=verify")
add_client_test(generated/mistakes ${generated} -seed 600 -kernels 40 -inject 90)
add_client_test(generated/hot ${generated} -seed 400 -kernels 4 -hot -with TREFOIL_PASSES=verify)

function(add_installed_tests)
    foreach(name IN LISTS ARGN)
        add_client_test(installed/${name} ${CMAKE_CURRENT_SOURCE_DIR}/installed/${name}.sh ${PROJECT_BINARY_DIR})
    endforeach()
endfunction()

add_installed_tests(prefix package check)
if(CMAKE_CROSSCOMPILING)
    # The label `short` is for CI: machine code of many kinds, faults, stack switching, and binaries from x86-64.
    add_custom_target(short-tests)
    foreach(name api/launch legality/masks legality/progress program/binary runtime/faults)
        string(REPLACE / - target test-${name})
        add_dependencies(short-tests ${target})
        set_property(TEST ${name} APPEND PROPERTY LABELS short)
    endforeach()
    return()
endif()
add_installed_tests(mpi manual links)
add_subdirectory(mutants)
add_subdirectory(packages)
add_subdirectory(stress)
add_subdirectory(suites)

foreach(linter clang-format shellcheck flake8 mypy gofmt target-names go-mod-tidy go-vet golangci-lint)
    add_test(NAME lint/${linter} COMMAND ${PROJECT_SOURCE_DIR}/.ci/lint ${linter})
    set_tests_properties(lint/${linter} PROPERTIES LABELS lint ENVIRONMENT "${go_environment}"
        ENVIRONMENT_MODIFICATION PATH=path_list_prepend:${go_runtime}/go/bin)
endforeach()
# The slowest test starts first.
set_tests_properties(lint/golangci-lint PROPERTIES COST 1000)
