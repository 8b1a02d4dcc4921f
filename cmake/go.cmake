# How Go is run. Its runtime is patched, so the build uses the one toolchain that go.mod names. Any recent go on
# PATH fetches that.
find_program(GO_ON_PATH go REQUIRED)
set(go_runtime ${PROJECT_BINARY_DIR}/go-runtime)
set(GO ${go_runtime}/go/bin/go)
add_custom_target(go-runtime
    COMMAND ${CMAKE_COMMAND} -DGO=${GO_ON_PATH} -DFOLDER=${go_runtime} -P cmake/go-runtime/overlay.cmake
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
    COMMENT "Patching the Go runtime"
    VERBATIM)
list(JOIN go_tags , tags)
set(native_go_environment CGO_ENABLED=1 GOROOT=${go_runtime}/go GOTOOLCHAIN=local
    "GOFLAGS=-trimpath -buildvcs=false -tags=${tags} '-overlay=${go_runtime}/program.json'")
set(go_environment ${native_go_environment} ${cgo_environment} ${cross_environment})
if(NOT CMAKE_CROSSCOMPILING)
    set(native_go_environment ${go_environment})
endif()

# go_target(NAME OUTPUT PACKAGE [FLAG...] [ENVIRONMENT NAME=VALUE...]) builds a Go package. The command
# always runs, because only Go knows what the package depends on; it does not relink an output that is up
# to date.
function(go_target name output package)
    cmake_parse_arguments(PARSE_ARGV 3 go "" "" ENVIRONMENT)
    add_custom_target(${name}
        COMMAND ${CMAKE_COMMAND} -E env ${go_environment} ${go_ENVIRONMENT}
            ${GO} build ${go_UNPARSED_ARGUMENTS} -o ${output} ./${package}
        WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
        BYPRODUCTS ${output}
        COMMENT "go build ./${package}"
        VERBATIM)
    add_dependencies(${name} go-runtime)
endfunction()
