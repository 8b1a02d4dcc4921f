// The positions of the fields of binary.Launch that built-ins read with __launch_word.
#pragma once

#include "common/primitives.h"

enum { LAUNCH_LOCAL_BYTES = 13, LAUNCH_SCRATCH_BYTES, LAUNCH_PRINTF, LAUNCH_CHECKING, LAUNCH_OUTBOX };
