# Each .cl file below this folder is compiled on its own, and the results are joined into one pack.
find_path(CLANG_HEADERS opencl-c-base.h PATHS ${llvm_prefix}/lib/clang/22/include NO_DEFAULT_PATH REQUIRED)

# Every unit depends on the packer, so the packer depends only on the code that shapes its output.
set(packer ${CMAKE_CURRENT_BINARY_DIR}/packer)
file(GLOB packer_sources CONFIGURE_DEPENDS ../pack/packer/*.go ../pack/format.go ../llvm/mapper/*.cpp)
add_custom_command(OUTPUT ${packer}
    COMMAND ${CMAKE_COMMAND} -E env ${go_environment}
        ${GO} build "-ldflags=-s ${llvm_link_flags}" -o ${packer} ./compiler/pack/packer
    DEPENDS ${packer_sources} go-runtime
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
    COMMENT "go build ./compiler/pack/packer"
    VERBATIM)

set(clang_args -I ${CMAKE_CURRENT_SOURCE_DIR} -isystem ${CLANG_HEADERS})

file(GLOB_RECURSE units CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cl)
foreach(unit IN LISTS units)
    string(REPLACE / - part ${unit}.part)
    set(part ${CMAKE_CURRENT_BINARY_DIR}/${part})
    add_custom_command(OUTPUT ${part}
        COMMAND ${packer} compile ${part} ${CMAKE_CURRENT_SOURCE_DIR}/${unit} ${clang_args}
        DEPENDS ${packer} ${unit}
        DEPFILE ${part}.d
        COMMENT "Compiling the built-ins of ${unit}"
        VERBATIM)
    list(APPEND parts ${part})
endforeach()

set(headers ${CLANG_HEADERS}/opencl-c-base.h ${CLANG_HEADERS}/opencl-c.h
    ${CMAKE_CURRENT_SOURCE_DIR}/trefoil-builtins.h)
add_custom_command(OUTPUT ${TREFOIL_PACK}
    COMMAND ${packer} join ${TREFOIL_PACK} ${parts} ${headers}
    DEPENDS ${packer} ${parts} ${headers}
    COMMENT "Joining the pack of built-ins"
    VERBATIM)
add_custom_target(pack DEPENDS ${TREFOIL_PACK})
