// Package core holds OpenCL's objects and the graph of events that orders their commands. It trusts its arguments,
// which api has checked, and leaves storage and execution to a Device.
//
// It may import cl and the packages in internal, but no device. It has no cgo of its own.
package core
