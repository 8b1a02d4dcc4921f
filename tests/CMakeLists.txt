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
        LABELS c TIMEOUT 300 ENVIRONMENT OCL_ICD_VENDORS=${TREFOIL_VENDORS})
endforeach()
