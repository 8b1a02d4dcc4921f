# Each makes a package and tries it as a new user would. They are slow, so they run only when -L names their label.
foreach(kind tarball wheel conda)
    add_client_test(packages/${kind} ${CMAKE_CURRENT_SOURCE_DIR}/trial.sh ${kind})
    set_tests_properties(packages/${kind} PROPERTIES TIMEOUT 3600 RUN_SERIAL ON)
endforeach()
add_client_test(packages/arm64 ${CMAKE_CURRENT_SOURCE_DIR}/emulated.sh)
set_tests_properties(packages/arm64 PROPERTIES TIMEOUT 3600 RUN_SERIAL ON)
