#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "stagesim/scenario.hpp"

namespace stagesim {

/// A scenario as JSON, with the changes that a command line or a sweep makes to it. Every method
/// throws Error for bad input, naming the file or the option that the bad value came from.
class ScenarioDocument {
public:
    /// `source` is the name that errors give it.
    ScenarioDocument(std::string_view json, std::string source);
    explicit ScenarioDocument(const Scenario& scenario, std::string source = "scenario");
    ScenarioDocument(const ScenarioDocument& other);
    ScenarioDocument& operator=(const ScenarioDocument& other);
    ~ScenarioDocument();

    static ScenarioDocument read(const std::filesystem::path& path);

    /// Sets a scenario key ("cluster.cores", "faults.spot.every") or a `spark.*` key; the value
    /// `null` removes it. Errors name `option`, or else "--set KEY=VALUE" or "--conf KEY=VALUE".
    void set(std::string_view key, std::string_view value, std::string_view option = {});
    void add_fault(std::string_view json);
    void apply_merge_patch(const std::filesystem::path& path);
    /// Reads a spark-defaults.conf. Returns the keys that it dropped for not starting with
    /// "spark.".
    std::vector<std::string> apply_properties(const std::filesystem::path& path);

    /// Removes the `expect` block. Returns whether there was one.
    bool drop_expect();

    /// The valid scenario that the document now describes. Settings that are not modelled have lost
    /// their values.
    [[nodiscard]] Scenario resolve() const;

private:
    struct State;
    std::unique_ptr<State> state_;
};

Scenario read_scenario(const std::filesystem::path& path);
Scenario parse_scenario(std::string_view json, std::string source = "scenario");

enum class JsonStyle : std::uint8_t {
    readable,  ///< For people: indented, with defaults left out.
    resolved,  ///< For a trace's header: one line, with defaults written out.
};

/// Reading the result gives the same scenario again, less the values of settings that are not
/// modelled.
std::string to_json(const Scenario& scenario, JsonStyle style = JsonStyle::readable);
/// One line, as `--fault` takes it.
std::string to_json(const Fault& fault, const Scenario& scenario);
std::string to_json(const EventPattern& pattern);

/// "1.5s", "200us". Throws Error for a number without a unit.
Duration parse_duration(std::string_view text);

}  // namespace stagesim
