package main

// #include "capi.h"
import "C"

import (
	"unsafe"

	"trefoil/api"
	"trefoil/cl"
	"trefoil/core"
)

//export clCreateCommandBufferKHR
func clCreateCommandBufferKHR(count C.cl_uint, list *C.cqueue, properties *C.cproperties, code *C.cl_int,
) C.cl_command_buffer_khr {
	return create(&commandBuffers, firstOf(count, list), code, func() (*core.CommandBuffer, error) {
		return api.CreateCommandBuffer(onlyQueue(count, list), propertyList[uint64](properties))
	})
}

//export clRetainCommandBufferKHR
func clRetainCommandBufferKHR(buffer C.cl_command_buffer_khr) C.cl_int {
	return commandBuffers.retain(buffer)
}

//export clReleaseCommandBufferKHR
func clReleaseCommandBufferKHR(buffer C.cl_command_buffer_khr) C.cl_int {
	return commandBuffers.release(buffer)
}

//export clFinalizeCommandBufferKHR
func clFinalizeCommandBufferKHR(buffer C.cl_command_buffer_khr) C.cl_int {
	return call(buffer, func() error { return api.FinalizeCommandBuffer(commandBuffers.get(buffer)) })
}

//export clEnqueueCommandBufferKHR
func clEnqueueCommandBufferKHR(queueCount C.cl_uint, list *C.cl_command_queue, buffer C.cl_command_buffer_khr,
	count C.cl_uint, wait *C.cevent, event *C.cl_event,
) C.cl_int {
	return call(buffer, func() error {
		b := commandBuffers.get(buffer)
		q := b.Queue
		if queueCount != 0 || list != nil {
			q = onlyQueue(queueCount, list)
		}
		return waitList{count, wait, event}.enqueue(q, false, func(q *core.Queue, c core.Command) (*core.Event, error) {
			return api.EnqueueCommandBuffer(q, c, b)
		})
	})
}

func onlyQueue(count C.cl_uint, list *C.cl_command_queue) *core.Queue {
	required("queues", list != nil)
	if count != 1 {
		refuse(cl.InvalidValue.Because("num_queues is %d, but a command-buffer has one queue", count))
	}
	return queues.get(*list)
}

//export clGetCommandBufferInfoKHR
func clGetCommandBufferInfoKHR(buffer C.cl_command_buffer_khr, name C.cl_uint, size C.size_t, value unsafe.Pointer,
	sizeRet *C.size_t,
) C.cl_int {
	return query(buffer, answer{size, value, sizeRet}, func() (any, error) {
		return api.GetCommandBufferInfo(commandBuffers.get(buffer), uint32(name))
	})
}

//export clGetMutableCommandInfoKHR
func clGetMutableCommandInfoKHR(command C.cl_mutable_command_khr, name C.cl_uint, size C.size_t, value unsafe.Pointer,
	sizeRet *C.size_t,
) C.cl_int {
	return query(command, answer{size, value, sizeRet}, func() (any, error) {
		return api.GetMutableCommandInfo(dispatches.get(command), uint32(name))
	})
}

//export clUpdateMutableCommandsKHR
func clUpdateMutableCommandsKHR(buffer C.cl_command_buffer_khr, count C.cl_uint, types *C.cuint, configs **C.cvoid,
) C.cl_int {
	return call(buffer, func() error {
		b := commandBuffers.get(buffer)
		var updates []api.Update
		given := pointersAt("configs", count, configs)
		for i, configType := range array("config_types", cl.InvalidValue, count, types) {
			if configType != cl.StructureTypeMutableDispatchConfigKHR || given[i] == nil {
				return cl.InvalidValue.Because("config %d, of type %d at %p, is not a cl_mutable_dispatch_config_khr",
					i, configType, given[i])
			}
			updates = append(updates, update((*C.trefoil_mutable_dispatch_config_khr)(given[i])))
		}
		return api.UpdateMutableCommands(b, updates)
	})
}

func update(config *C.trefoil_mutable_dispatch_config_khr) api.Update {
	d := dispatches.get(config.command)
	r := ndRange(C.cl_uint(d.Dims), config.global_work_offset, config.global_work_size, config.local_work_size)
	r.Dims = uint32(config.work_dim)
	u := api.Update{Dispatch: d, Range: r}
	for _, arg := range array("arg_list", cl.InvalidValue, config.num_args, config.arg_list) {
		u.Values = append(u.Values, setting(arg.arg_index, arg.arg_size, arg.arg_value))
	}
	for _, arg := range array("arg_svm_list", cl.InvalidValue, config.num_svm_args, config.arg_svm_list) {
		u.Pointers = append(u.Pointers, setting(arg.arg_index, 0, arg.arg_value))
	}
	for _, info := range array("exec_info_list", cl.InvalidValue, config.num_exec_infos, config.exec_info_list) {
		u.ExecInfo = append(u.ExecInfo, setting(info.param_name, info.param_value_size, info.param_value))
	}
	return u
}

func setting(key C.cl_uint, size C.size_t, data unsafe.Pointer) api.Setting {
	return api.Setting{Key: uint32(key), Value: argumentValue(size, data)}
}
