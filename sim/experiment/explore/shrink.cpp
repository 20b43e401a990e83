#include <array>
#include <utility>

#include "experiment/explore/judge.hpp"
#include "stagesim/error.hpp"

namespace stagesim {
namespace {

/// Each takes one member of a fault back to its default.
constexpr std::array<void (*)(Fault&), 7> simplifications{
    [](Fault& fault) { fault.after = {}; },
    [](Fault& fault) { fault.nth = 1; },
    [](Fault& fault) { fault.lasts.reset(); },
    [](Fault& fault) { fault.silent = false; },
    [](Fault& fault) { fault.host_lost = true; },
    [](Fault& fault) { fault.detected_after = Fault{}.detected_after; },
    [](Fault& fault) {
        if (fault.times && fault.nth == 1) fault.when.reset();
    },
};

class Shrinker {
public:
    Shrinker(Scenario scenario, std::size_t first_added, const ExploreOptions& options)
        : scenario_(std::move(scenario)),
          first_added_(first_added),
          options_(options),
          judgement_(judge(scenario_, first_added, options)) {}

    Find run() && {
        for (bool shrunk = true; shrunk;) {
            shrunk = false;
            for (std::size_t at = scenario_.faults.size(); at-- > 0;) shrunk |= remove(at);
            for (std::size_t at = first_added_; at < scenario_.faults.size(); ++at) {
                shrunk |= simplify(at);
            }
        }
        const auto added = static_cast<std::int32_t>(scenario_.faults.size() - first_added_);
        return {judgement_.breakage, judgement_.detail, restated(), added};
    }

private:
    bool remove(std::size_t at) {
        const bool own = at < first_added_;
        // An `expect` speaks of the scenario with its own faults, and fails without them.
        if (own && judgement_.breakage == Breakage::expect) return false;
        Scenario smaller = scenario_;
        smaller.faults.erase(smaller.faults.begin() + static_cast<std::ptrdiff_t>(at));
        return adopt(std::move(smaller), first_added_ - (own ? 1 : 0));
    }

    bool simplify(std::size_t at) {
        bool simplified = false;
        for (const auto simplification : simplifications) {
            Scenario plainer = scenario_;
            simplification(plainer.faults[at]);
            if (plainer.faults[at] == scenario_.faults[at]) continue;
            simplified |= adopt(std::move(plainer), first_added_);
        }
        return simplified;
    }

    bool adopt(Scenario scenario, std::size_t first_added) {
        Judgement judgement;
        try {
            judgement = judge(scenario, first_added, options_);
        } catch (const Error&) {
            return false;  // Something else in the scenario refers to the fault that was removed.
        }
        if (judgement.breakage != judgement_.breakage) return false;
        scenario_ = std::move(scenario);
        first_added_ = first_added;
        judgement_ = std::move(judgement);
        return true;
    }

    /// The scenario, with an `expect` that makes it a regression test of the find.
    [[nodiscard]] Scenario restated() const {
        Scenario scenario = scenario_;
        if (judgement_.breakage == Breakage::expect) return scenario;
        Expectation& expect = scenario.expect.emplace();
        if (judgement_.breakage == Breakage::hang) {
            expect.outcome = Outcome::hung;
        } else if (judgement_.breakage == Breakage::failure) {
            expect.outcome = Outcome::failed;
            if (judgement_.reason != Reason::none) expect.reason = judgement_.reason;
        } else if (judgement_.breakage == Breakage::deadline) {
            expect.duration.min = options_.deadline;
        } else {
            scenario.expect.reset();
        }
        return scenario;
    }

    Scenario scenario_;
    std::size_t first_added_;
    const ExploreOptions& options_;
    Judgement judgement_;
};

}  // namespace

Find shrink(Scenario scenario, std::size_t first_added, const ExploreOptions& options) {
    return Shrinker(std::move(scenario), first_added, options).run();
}

}  // namespace stagesim
