#include "require.hpp"

namespace stagesim::cli {

std::vector<Requirement> requirements_of(const Arguments& arguments) {
    std::vector<Requirement> rules;
    for (const std::string& text : arguments.values(require_option.name)) {
        rules.push_back(parse_requirement(text));
    }
    return rules;
}

bool pass_gate(const std::vector<RequirementCheck>& checks, Stream shown_on) {
    bool passed = true;
    for (const RequirementCheck& check : checks) {
        if (check.met) continue;
        passed = false;
        if (shown_on == Stream::out && !is_terminal(shown_on)) note(to_text(check));
    }
    return passed;
}

}  // namespace stagesim::cli
