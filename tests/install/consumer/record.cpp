#include <iostream>

#include <stagesim/document.hpp>
#include <stagesim/simulation.hpp>
#include <stagesim/trace.hpp>

/// Writes the trace of a scenario to standard output.
int main(int argc, char** argv) try {
    if (argc != 2) return 2;
    const stagesim::Simulator simulator(stagesim::read_scenario(argv[1]));
    stagesim::TraceWriter trace("-", simulator.scenario());
    const stagesim::RunResult result = simulator.run({.observers = {&trace}});
    trace.commit();
    std::cerr << name_of(result.summary.outcome) << '\n';
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 2;
}
