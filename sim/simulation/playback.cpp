#include "stagesim/playback.hpp"

#include "events/event_stream.hpp"
#include "io/read/spool.hpp"
#include "stagesim/trace.hpp"
#include "summary/summarizer.hpp"
#include "trace/consistency.hpp"

namespace stagesim {

struct Playback::Source {
    std::optional<Simulator> simulator;
    // Or else a trace.
    Scenario recorded;
    Reopen open;
};

Playback Playback::of_scenario(Scenario scenario) {
    auto source = std::make_shared<Source>();
    source->simulator.emplace(std::move(scenario));
    Playback playback;
    playback.source_ = std::move(source);
    return playback;
}

Playback Playback::of_trace(const std::filesystem::path& path) {
    return of_trace(InputFile(path));
}

Playback Playback::of_trace(InputFile file) {
    auto source = std::make_shared<Source>();
    if (file.can_reopen()) {
        source->open = [path = file.path()] { return ByteSource::of_file(path); };
    } else if (is_trace(file)) {
        source->open = Spool().keep(file.source());
    }
    source->recorded =
        TraceReader(source->open ? InputFile(source->open()) : std::move(file)).scenario();
    Playback playback;
    playback.source_ = std::move(source);
    return playback;
}

const Scenario& Playback::scenario() const {
    return source_->simulator ? source_->simulator->scenario() : source_->recorded;
}

RunResult Playback::play(const std::vector<Observer*>& observers) const {
    if (source_->simulator) return source_->simulator->run({.observers = observers});

    TraceReader reader(InputFile(source_->open()));
    if (reader.scenario() != scenario()) reader.refuse("the file has changed since it was opened");
    Consistency consistency(scenario());
    EventStream events;
    Summarizer summarizer(scenario().jobs);
    events.subscribe(summarizer);
    for (Observer* observer : observers) events.subscribe(*observer);
    for (Record record; reader.next(record);) {
        if (const auto flaw = consistency.check(record)) reader.refuse(*flaw);
        events.replay(record);
    }
    return {.summary = summarizer.take(), .fingerprint = events.fingerprint()};
}

}  // namespace stagesim
