// The launch, as the library describes it. abi.h is generated from the Go types of internal/abi.
#pragma once

#include "abi.h"
#include "common/overloads.h"
#include "common/primitives.h"

#define LAUNCH(field) __launch_word(__builtin_offsetof(struct Launch, field) / sizeof(ulong))

HELPER ulong linear_group_id(void) {
    return (get_group_id(2) * get_num_groups(1) + get_group_id(1)) * get_num_groups(0) + get_group_id(0);
}
