#pragma once

#include "eventlog/application.hpp"
#include "eventlog/infer/notes.hpp"

namespace stagesim::eventlog {

/// Makes up for what Spark dropped, had not yet written, or does not log in that version.
/// Afterwards:
///  - every attempt has been `submitted`, and has its tasks in order of launch;
///  - a task without an end lasts as long as its attempt;
///  - every stage has `parents`, and belongs to a job;
///  - every job has stages and both times, and has `ended` unless the log stops before it does.
void repair(Application& application, Notes& notes);

/// The last moment at which the log shows the attempt at work.
LogMillis last_activity(const LoggedAttempt& attempt);

/// The one of a repaired job's stages that no other reads.
std::int32_t final_stage(const Application& application, const LoggedJob& job);

}  // namespace stagesim::eventlog
