# The public suites. They take hours, so ./build.sh test runs them only when -L names their label.
add_client_test(piglit/cl ${CMAKE_CURRENT_SOURCE_DIR}/piglit.sh)
set_tests_properties(piglit/cl PROPERTIES TIMEOUT 0)

set(TREFOIL_CTS_DIR "" CACHE PATH "The build folder of a Khronos CTS that is already built")
if(NOT TREFOIL_CTS_DIR)
    return()
endif()

file(GLOB_RECURSE programs "${TREFOIL_CTS_DIR}/test_*")
list(FILTER programs INCLUDE REGEX "/test_[^./]+$")
if(NOT programs)
    message(FATAL_ERROR "TREFOIL_CTS_DIR is ${TREFOIL_CTS_DIR}, which holds no program named test_*")
endif()

# docs/conformance.md says why these do not take -w alone. At its default of 10,000 iterations, c11_atomics takes hours.
set(arguments_allocations 5%)
set(arguments_c11_atomics -w -internalIterations 100)
set(arguments_non_uniform_work_group all all)

# A suite finds its data beside its program.
foreach(program IN LISTS programs)
    cmake_path(GET program PARENT_PATH folder)
    string(REGEX REPLACE ".*/test_" "" suite ${program})
    if(NOT DEFINED arguments_${suite})
        set(arguments_${suite} -w)
    endif()
    add_client_test(cts/${suite} env --chdir ${folder} ${program} ${arguments_${suite}})
    set_tests_properties(cts/${suite} PROPERTIES TIMEOUT 0)
endforeach()
