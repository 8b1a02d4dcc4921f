package cl

import (
	"errors"
	"fmt"
)

// Code is an OpenCL error code. It is an error itself, so that errors.Is can look for one.
type Code int32

// Error returns the code's name.
func (c Code) Error() string { return c.String() }

// Because returns an error with this code and a reason, which should give the values at fault.
func (c Code) Because(format string, args ...any) error {
	return &Error{Code: c, Reason: fmt.Sprintf(format, args...)}
}

// Error is an error code with the reason for it.
type Error struct {
	Code   Code
	Reason string
}

// Error returns the code's name and the reason.
func (e *Error) Error() string { return e.Code.String() + ": " + e.Reason }

// Unwrap returns the code.
func (e *Error) Unwrap() error { return e.Code }

// CodeOf returns the code that the application gets for err. An error that has none is a failure
// inside Trefoil, for which the specification offers OutOfResources.
func CodeOf(err error) Code {
	if err == nil {
		return Success
	}
	if code, ok := errors.AsType[Code](err); ok {
		return code
	}
	return OutOfResources
}
