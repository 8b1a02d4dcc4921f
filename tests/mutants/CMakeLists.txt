# A second installation, whose compiler ignores the condition of legality that TREFOIL_BREAK names.
set(mutants ${PROJECT_BINARY_DIR}/mutants)
go_target(mutant-tool ${mutants}/bin/trefoil cmd/trefoil ${GO_TAGS},mutants)
add_custom_target(mutants COMMAND ${CMAKE_COMMAND} -E copy_directory ${PROJECT_BINARY_DIR}/lib ${mutants}/lib)
add_dependencies(mutants mutant-tool build-id)
add_dependencies(tests mutants)
file(CONFIGURE OUTPUT ${mutants}/vendors/trefoil.icd CONTENT "${mutants}/lib/libtrefoil.so\n")
