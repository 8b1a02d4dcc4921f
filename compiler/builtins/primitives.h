// What the backend itself implements. Every built-in that needs more than arithmetic is made of these.
#pragma once

#define CONSTANT_IN_GROUP __attribute__((const))

void __barrier(void);

// The n-th word of binary.Launch.
CONSTANT_IN_GROUP ulong __launch_word(uint n);

// The starts of the blocks that hold all local and all private variables.
CONSTANT_IN_GROUP local void *__local_memory(void);
CONSTANT_IN_GROUP private void *__private_memory(void);

// 128 bytes of local memory. A kernel that uses them runs its work-items in the order of their linear
// ids, so the results of an atomic update are an exclusive scan.
CONSTANT_IN_GROUP local void *__group_scratch(void);
// Marks where the work-items must be in that order, for a kernel in which they may overtake each other.
void __collective(void);

// A sub-group is the lanes of one vector.
CONSTANT_IN_GROUP uint __sub_group_width(void);
void __sub_group_barrier(void);
// Marks a function that every lane must reach, for a kernel in which they may overtake each other.
void __sub_group_converge(void);
// The value that another lane has. The lane's number wraps around.
uint __sub_group_shuffle(uint value, uint lane);
// A bit for each lane that is active and whose predicate is not zero.
uint __sub_group_ballot(uint predicate);
