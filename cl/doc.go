// Package cl holds OpenCL's vocabulary: its constants, its error codes, an error that carries a
// reason, and the table of extensions and features that Trefoil offers.
//
// A constant has the name that CL/cl.h gives it, without CL_ and in camel case.
// The package imports nothing of Trefoil's.
package cl

//go:generate go run ./generate constants.go /usr/include/CL/cl.h /usr/include/CL/cl_ext.h ../include/CL/cl_trefoil.h
