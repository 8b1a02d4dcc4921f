// The handler for faults. A kernel's ends its job; any other goes to the handler that was there before.
//
// A host may install a handler over ours that in turn calls ours, and we then install ours again. So
// that such a chain ends, each handler that we cover gets a function of its own.
#include "runner.h"

#include <pthread.h>

static const int signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP};

enum { SIGNALS = sizeof signals / sizeof *signals, LAYERS = 8, NEEDED_FLAGS = SA_SIGINFO | SA_ONSTACK };

static struct chain {
    struct sigaction covered[LAYERS];
    int layers;
} chains[SIGNALS];

static pthread_mutex_t installing = PTHREAD_MUTEX_INITIALIZER;

sigset_t fault_signals(void) {
    sigset_t set;
    sigemptyset(&set);
    for (int i = 0; i < SIGNALS; i++)
        sigaddset(&set, signals[i]);
    return set;
}

static struct chain *chain_of(int number) {
    int i = 0;
    while (i < SIGNALS - 1 && signals[i] != number)
        i++;
    return &chains[i];
}

static bool is_fault(const siginfo_t *info) { return info->si_code > 0; }

static void pass_on(struct sigaction *covered, int number, siginfo_t *info, void *context) {
    struct sigaction action = *covered;
    if (action.sa_handler == SIG_IGN && !is_fault(info))
        return;
    if (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN) {
        signal(number, SIG_DFL);
        // A fault comes again on return, with its own address for the core dump.
        if (!is_fault(info) || number == SIGTRAP)
            raise(number);
        return;
    }
    if (action.sa_flags & SA_RESETHAND)
        covered->sa_handler = SIG_DFL;
    if (action.sa_flags & SA_SIGINFO)
        action.sa_sigaction(number, info, context);
    else
        action.sa_handler(number);
}

static void handle(int layer, int number, siginfo_t *info, void *context) {
    if (is_deadline_signal(info))
        runner_interrupt(context);
    else if (!is_fault(info) || !runner_abort(info, context))
        pass_on(&chain_of(number)->covered[layer], number, info, context);
}

#define EACH_LAYER(X) X(0) X(1) X(2) X(3) X(4) X(5) X(6) X(7)
#define DEFINE(n)                                                                                            \
    static void handle_##n(int number, siginfo_t *info, void *context) { handle(n, number, info, context); }
#define LIST(n) handle_##n,

EACH_LAYER(DEFINE)

static void (*const handlers[LAYERS])(int, siginfo_t *, void *) = {EACH_LAYER(LIST)};

static bool is_caught(int number, struct sigaction *action) {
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

// Returns the layer that has covered this handler before, or else a new one, or else the last.
static int layer_for(struct chain *chain, const struct sigaction *action) {
    for (int layer = 0; layer < chain->layers; layer++)
        if (chain->covered[layer].sa_handler == action->sa_handler)
            return layer;
    return chain->layers < LAYERS ? chain->layers++ : LAYERS - 1;
}

static void cover(int number, struct sigaction action) {
    struct chain *chain = chain_of(number);
    int layer = layer_for(chain, &action);
    chain->covered[layer] = action;
    action.sa_sigaction = handlers[layer];
    action.sa_flags = NEEDED_FLAGS | (action.sa_flags & (SA_NODEFER | SA_RESTART));
    sigaction(number, &action, NULL);
}

void faults_catch(bool thorough) {
    for (int i = 0; i < (thorough ? SIGNALS : 1); i++) {
        struct sigaction action;
        if (is_caught(signals[i], &action))
            continue;
        pthread_mutex_lock(&installing);
        if (!is_caught(signals[i], &action))
            cover(signals[i], action);
        pthread_mutex_unlock(&installing);
    }
}
