go_target(benchmark ${CMAKE_CURRENT_BINARY_DIR}/bench bench)

add_executable(first_result probe/first_result.c)
target_link_libraries(first_result PRIVATE OpenCL)
add_dependencies(benchmark first_result)

# The shortest run of the kernels checks their outputs.
add_dependencies(tests benchmark)
add_client_test(bench/kernels ${CMAKE_CURRENT_BINARY_DIR}/bench -quick -alone)
