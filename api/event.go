package api

import (
	"trefoil/cl"
	"trefoil/core"
)

// WaitForEvents implements clWaitForEvents.
func WaitForEvents(events []*core.Event) error {
	if err := notZero("num_events", uint64(len(events))); err != nil {
		return err
	}
	for i, e := range events {
		if e.Context != events[0].Context {
			return cl.InvalidContext.Because("event %d belongs to another context than event 0", i)
		}
	}
	return core.Wait(events...)
}

// SetUserEventStatus implements clSetUserEventStatus.
func SetUserEventStatus(e *core.Event, status int32) error {
	switch {
	case e.Type != cl.CommandUser:
		return cl.InvalidEvent.Because("the event is that of a %s, not a user event", cl.Name(uint64(e.Type)))
	case status > cl.Complete:
		return cl.InvalidValue.Because("execution_status is %d, which is neither CL_COMPLETE nor negative", status)
	case !e.SetStatus(status):
		return cl.InvalidOperation.Because("the status has already been set, to %d", e.Status())
	}
	return nil
}

// SetEventCallback implements clSetEventCallback.
func SetEventCallback(e *core.Event, status int32, notify func(status int32)) error {
	if status != cl.Submitted && status != cl.Running && status != cl.Complete {
		return cl.InvalidValue.Because("the callback type is %d, not CL_SUBMITTED, CL_RUNNING or CL_COMPLETE", status)
	}
	e.OnStatus(status, notify)
	return nil
}

// GetEventInfo implements clGetEventInfo.
func GetEventInfo(e *core.Event, name uint32) (any, error) {
	switch name {
	case cl.EventCommandQueue:
		return e.Queue, nil
	case cl.EventContext:
		return e.Context, nil
	case cl.EventCommandType:
		return e.Type, nil
	case cl.EventCommandExecutionStatus:
		return e.Status(), nil
	case cl.EventReferenceCount:
		return e.Count(), nil
	}
	return nil, unknownQuery("event", name)
}

// GetEventProfilingInfo implements clGetEventProfilingInfo.
func GetEventProfilingInfo(e *core.Event, name uint32) (any, error) {
	if name < cl.ProfilingCommandQueued || name > cl.ProfilingCommandComplete {
		return nil, cl.InvalidValue.Because("%s is not a profiling time", cl.Name(uint64(name)))
	}
	status := e.Status()
	times, ok := e.Times()
	switch {
	case ok:
		return times[name-cl.ProfilingCommandQueued], nil
	case e.Queue == nil:
		return nil, cl.ProfilingInfoNotAvailable.Because("a user event has no times")
	case status != cl.Complete:
		return nil, cl.ProfilingInfoNotAvailable.Because("the command's status is %d, not CL_COMPLETE", status)
	}
	return nil, cl.ProfilingInfoNotAvailable.Because("the command's queue lacked CL_QUEUE_PROFILING_ENABLE")
}
