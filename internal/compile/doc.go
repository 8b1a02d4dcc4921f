// Package compile is the compiler's client. It gets programs and object code from the cache if they are there, and
// otherwise from the compiler process, which it starts, supervises and stops. Loading the code is left to the device.
//
// It may import cl and the other packages in internal, but neither core nor a device.
package compile
