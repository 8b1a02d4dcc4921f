// Package cpu is the core.Device for the host's processor. It allocates memory, chooses and loads the variant of a
// kernel for each launch, turns launches and transfers into jobs for the scheduler, and reports faults.
//
// It may import its subpackages, core, cl and the packages in internal. The subpackages do not import it.
package cpu
