// The primitives of the CPU, where one thread runs a work-group and a sub-group is the lanes of one vector.
#pragma once

#include "common/primitives.h"

// The starts of the blocks that hold all local and all private variables.
CONSTANT_IN_GROUP local void *__local_memory(void);
CONSTANT_IN_GROUP private void *__private_memory(void);

// 128 bytes of local memory. A kernel that uses them runs its work-items in the order of their linear
// ids, so the results of an atomic update are an exclusive scan.
CONSTANT_IN_GROUP local void *__group_scratch(void);

// Where work-items may wait for each other, some run ahead. These mark the points at which the work-group
// must be back in linear order, and at which all lanes of a sub-group must have reconverged.
void __collective(void);
void __sub_group_converge(void);
