#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/core.h>

#include "experiment/gate/figure.hpp"
#include "experiment/numbers.hpp"
#include "scenario/units.hpp"
#include "stagesim/document.hpp"
#include "stagesim/error.hpp"
#include "stagesim/text.hpp"

namespace stagesim {
namespace {

using Relation = Requirement::Relation;

/// Longer signs come first.
constexpr auto signs = std::to_array<std::pair<std::string_view, Relation>>({
    {"<=", Relation::at_most},
    {">=", Relation::at_least},
    {"!=", Relation::other_than},
    {"==", Relation::equal},
    {"<", Relation::below},
    {">", Relation::above},
    {"=", Relation::equal},
});

double parse_amount(std::string_view text) {
    double amount = 0;
    if (parse_number(text, amount) && std::isfinite(amount) && amount >= 0) return amount;
    throw Error("the bound must be a number, 0 or more");
}

double parse_share(std::string_view text) {
    if (!text.ends_with('%')) {
        const double share = parse_amount(text);
        if (share < 1) return share;
        throw Error(fmt::format("give the share as a percentage, such as {}%", text));
    }
    // Dividing by 100 would round twice, and 0.7% would differ from 7 runs in 1,000.
    const double share = parse_amount(fmt::format("{}e-2", trim(text.substr(0, text.size() - 1))));
    if (share > 1) throw Error("a share is at most 100%");
    return share;
}

double parse_outcome(std::string_view text, Relation relation) {
    if (relation != Relation::equal && relation != Relation::other_than) {
        throw Error("an outcome takes = or !=");
    }
    const Outcome outcome = named<Outcome>(lower_case(text)).value_or(Outcome::none);
    if (outcome != Outcome::none) return static_cast<double>(outcome);
    throw Error(fmt::format("unknown outcome \"{}\"{}", printable(text),
                            suggestion(text, names_of<Outcome>)));
}

double parse_bound(std::string_view text, const Figure& figure, Relation relation) {
    switch (figure.unit) {
        case Figure::Unit::outcome:
            return parse_outcome(text, relation);
        case Figure::Unit::time:
            return static_cast<double>(parse_duration(text).count());
        case Figure::Unit::share:
            return parse_share(text);
        default:
            return parse_amount(text);
    }
}

Requirement parse_rule(std::string_view text) {
    const std::string_view rest = text.substr(std::min(text.find_first_of("<>=!"), text.size()));
    const auto* sign = std::ranges::find_if(
        signs, [&](const auto& entry) { return rest.starts_with(entry.first); });
    if (sign == signs.end()) {
        throw Error("expected a rule such as 'duration<2m', in quotes so that the shell leaves it");
    }
    const Figure& figure =
        figure_named(lower_case(trim(text.substr(0, text.size() - rest.size()))));
    return {.text = std::string(trim(text)),
            .figure = std::string(figure.name),
            .relation = sign->second,
            .bound = parse_bound(trim(rest.substr(sign->first.size())), figure, sign->second)};
}

}  // namespace

Requirement parse_requirement(std::string_view text) {
    try {
        return parse_rule(text);
    } catch (const Error& error) {
        throw Error(fmt::format("--require {}: {}", printable(text), error.what()));
    }
}

}  // namespace stagesim
