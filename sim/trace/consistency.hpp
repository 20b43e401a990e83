#pragma once

#include <memory>
#include <optional>
#include <string>

#include "stagesim/scenario.hpp"

namespace stagesim {

/// Whether an event of that type may leave the field out.
bool is_optional_field(std::string_view event, std::string_view field);

/// Guards observers from an edited trace. They may take for granted that time never runs back,
/// that fields are present, and that each id refers to something which an earlier event brought
/// in. Whether the events obey Spark's rules is for the invariants to say.
class Consistency {
public:
    /// The scenario must outlive it.
    explicit Consistency(const Scenario& scenario);
    ~Consistency();

    /// What is wrong with the next record, if anything.
    [[nodiscard]] std::optional<std::string> check(const Record& record);

private:
    class Books;
    std::unique_ptr<Books> books_;
};

}  // namespace stagesim
