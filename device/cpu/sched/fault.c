// A host may install a handler over ours that chains to ours, and we then install ours again. With one
// function, that chain would be a loop. So each installation over a different handler is a layer, with a
// function of its own.
#include "fault.h"

#include "../../../internal/thread/thread.h"

#include <pthread.h>

static const int signals[] = {FAULT_SIGNALS};

enum { SIGNALS = sizeof signals / sizeof *signals, LAYERS = 8, NEEDED_FLAGS = SA_SIGINFO | SA_ONSTACK };

static struct chain {
    struct sigaction previous[LAYERS];
    int layers;
} chains[SIGNALS];

static pthread_mutex_t install_mutex = PTHREAD_MUTEX_INITIALIZER;

bool (*fault_filter)(const siginfo_t *info, void *context);

static struct chain *chain_of(int number) {
    int i = 0;
    while (i < SIGNALS - 1 && signals[i] != number)
        i++;
    return &chains[i];
}

bool is_fault(const siginfo_t *info) { return info->si_code > 0; }

static void call_previous(struct sigaction *previous, int number, siginfo_t *info, void *context) {
    struct sigaction action = *previous;
    if (action.sa_handler == SIG_IGN && !is_fault(info))
        return;
    if (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN) {
        signal(number, SIG_DFL);
        // A real fault happens again on return, with its own address for the core dump.
        if (!is_fault(info) || number == SIGTRAP)
            raise(number);
        return;
    }
    if (action.sa_flags & SA_RESETHAND)
        previous->sa_handler = SIG_DFL;
    if (action.sa_flags & SA_SIGINFO)
        action.sa_sigaction(number, info, context);
    else
        action.sa_handler(number);
}

static void handle(int layer, int number, siginfo_t *info, void *context) {
    if (!fault_filter(info, context))
        call_previous(&chain_of(number)->previous[layer], number, info, context);
}

#define EACH_LAYER(X) X(0) X(1) X(2) X(3) X(4) X(5) X(6) X(7)
#define DEFINE(n)                                                                                            \
    static void handle_##n(int number, siginfo_t *info, void *context) { handle(n, number, info, context); }
#define LIST(n) handle_##n,

EACH_LAYER(DEFINE)

static void (*const handlers[LAYERS])(int, siginfo_t *, void *) = {EACH_LAYER(LIST)};

static bool is_installed(int number, struct sigaction *action) {
    sigaction(number, NULL, action);
    for (int layer = 0; layer < LAYERS; layer++)
        if (action->sa_sigaction == handlers[layer]) {
            // A host that saves and restores handlers with signal() loses the flags.
            if ((action->sa_flags & NEEDED_FLAGS) != NEEDED_FLAGS) {
                action->sa_flags |= NEEDED_FLAGS;
                sigaction(number, action, NULL);
            }
            return true;
        }
    return false;
}

// Returns the layer that was installed over this handler before, or else a new one, or else the last.
static int layer_for(struct chain *chain, const struct sigaction *action) {
    for (int layer = 0; layer < chain->layers; layer++)
        if (chain->previous[layer].sa_handler == action->sa_handler)
            return layer;
    return chain->layers < LAYERS ? chain->layers++ : LAYERS - 1;
}

static void install_over(int number, struct sigaction action) {
    struct chain *chain = chain_of(number);
    int layer = layer_for(chain, &action);
    chain->previous[layer] = action;
    action.sa_sigaction = handlers[layer];
    action.sa_flags = NEEDED_FLAGS | (action.sa_flags & (SA_NODEFER | SA_RESTART));
    sigaction(number, &action, NULL);
}

void fault_handler_install(bool all_signals) {
    for (int i = 0; i < (all_signals ? SIGNALS : 1); i++) {
        struct sigaction action;
        if (is_installed(signals[i], &action))
            continue;
        pthread_mutex_lock(&install_mutex);
        if (!is_installed(signals[i], &action))
            install_over(signals[i], action);
        pthread_mutex_unlock(&install_mutex);
    }
}
