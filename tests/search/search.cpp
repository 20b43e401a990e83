// Explores random graphs and settings with faults of every kind, for a broken invariant or a crash.
// usage: stagesim-search FIRST_SEED COUNT
#include <iostream>

#include "stagesim/document.hpp"
#include "stagesim/experiment/explore.hpp"
#include "support/random_scenario.hpp"

namespace {

stagesim::Exploration explore_seed(std::uint64_t seed, const stagesim::ExploreOptions& options) {
    const stagesim::Scenario scenario = stagesim::test::random_scenario(seed, 2);
    try {
        return explore(scenario, options);
    } catch (const std::exception&) {
        std::cout << to_json(scenario) << '\n';
        throw;
    }
}

}  // namespace

int main(int argc, char** argv) try {
    using namespace stagesim;
    if (argc != 3) throw std::invalid_argument("usage: stagesim-search FIRST_SEED COUNT");
    const std::uint64_t first = std::stoull(argv[1]);
    const std::uint64_t count = std::stoull(argv[2]);

    ExploreOptions options{
        .max_faults = 4, .kinds = {}, .goals = {Breakage::invariant}, .runs = 100};
    options.execution.threads = 1;
    for (std::size_t kind = 0; kind < names_of<FaultKind>.size(); ++kind) {
        options.kinds.push_back(id_at<FaultKind>(kind));
    }
    std::int64_t runs = 0;
    for (std::uint64_t seed = first; seed < first + count; ++seed) {
        const Exploration exploration = explore_seed(seed, options);
        runs += exploration.runs;
        if (!exploration.find) continue;
        std::cerr << "seed " << seed << ", after " << runs << " runs: " << exploration.find->detail
                  << '\n';
        std::cout << to_json(exploration.find->scenario) << '\n';
        return 1;
    }
    std::cerr << runs << " runs broke no invariant\n";
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 2;
}
