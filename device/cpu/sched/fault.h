// The handler for the signals of faults. It passes those that are not Trefoil's to the host's handler.
#pragma once

#include <signal.h>
#include <stdbool.h>

// Gets each signal first, and returns whether it has handled it. It is set before the handler is installed.
extern bool (*fault_filter)(const siginfo_t *info, void *context);

// Installs the handler over whatever has replaced it: for all fault signals, or else only for SIGSEGV.
void fault_handler_install(bool all_signals);
// Reports whether a signal was raised by an instruction, and not sent by a process.
bool is_fault(const siginfo_t *info);
