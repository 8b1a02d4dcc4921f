// Package api has one function for each OpenCL call: the checks that the specification lists, then a call into core.
// Handles are already objects here, and a null list is a nil slice.
//
// A query returns a value of the Go type that matches its C type: a string, a bool, a number or a slice of numbers of
// the right size, a slice of strings or of cl.Feature, an object or a slice of devices.
//
// It may import core, cl and the packages in internal, but no device. It does not use cgo.
package api
