# A second installation, whose compiler ignores the condition of legality that TREFOIL_BREAK names.
set(mutants ${PROJECT_BINARY_DIR}/mutants)
go_target(mutant-tool ${mutants}/bin/trefoil cmd/trefoil -tags=mutants)
add_custom_target(mutants COMMAND ${CMAKE_COMMAND} -E copy_directory ${PROJECT_BINARY_DIR}/lib ${mutants}/lib)
add_dependencies(mutants mutant-tool build-id)
add_dependencies(tests mutants)
file(CONFIGURE OUTPUT ${mutants}/vendors/trefoil.icd CONTENT "${mutants}/lib/libtrefoil.so\n")
add_dependencies(test-mutants-report mutants)

# The audit must report a false conclusion of each kind: a stride, a moved access, a value in an inactive row, a
# predicate for a tile, distinct buffers, a bound, a trip count, and a delinearization.
set(audited shapes/mod32 coalesce/crossing vectorize/inactive-parts tile/wrap alias/overlap active-bound/bound
    tile/induction-step delinearize/divisor)
list(JOIN audited | audited)
add_client_test(mutants/audit ${CMAKE_CURRENT_SOURCE_DIR}/run.sh ${PROJECT_BINARY_DIR} --audit "^(${audited})$")
