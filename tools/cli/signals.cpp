#include "signals.hpp"

#include <csignal>
#include <initializer_list>

#include "stagesim/files.hpp"

namespace stagesim::cli {
namespace {

std::atomic<bool> deferring;
std::atomic<bool> interrupted;
std::atomic<int> deferred_signal;

void end_by(int signal) {
    discard_unfinished_outputs();
    std::signal(signal, SIG_DFL);
    std::raise(signal);
}

void on_interrupt(int signal) {
    if (deferring.exchange(false)) {
        deferred_signal = signal;
        interrupted = true;
    } else {
        end_by(signal);
    }
}

}  // namespace

void install_signal_handlers() {
    for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
        // A signal that nohup or a shell has switched off stays off.
        if (std::signal(signal, on_interrupt) == SIG_IGN) std::signal(signal, SIG_IGN);
    }
    std::signal(SIGPIPE, SIG_IGN);
    std::signal(SIGXFSZ, SIG_IGN);
}

const std::atomic<bool>& defer_interrupts() {
    deferring = !interrupted;
    return interrupted;
}

void deliver_deferred_interrupt() {
    if (interrupted) end_by(deferred_signal);
}

}  // namespace stagesim::cli
