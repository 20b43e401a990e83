#pragma once

#include <atomic>

namespace stagesim::cli {

/// Makes Ctrl-C, SIGTERM and SIGHUP delete unfinished outputs before they end the program, and
/// turns a closed pipe and a file size limit into write errors.
void install_signal_handlers();

/// For a command that has work to save. From now on the first of those signals only raises the
/// flag; the command should then wind up and return. A second one ends the program at once.
const std::atomic<bool>& defer_interrupts();

/// Ends the program by the deferred signal, if one came, so that a calling script stops too.
void deliver_deferred_interrupt();

}  // namespace stagesim::cli
