#include "scenario/json_edit.hpp"

#include <charconv>

#include <nlohmann/json.hpp>

#include "scenario/json_values.hpp"
#include "scenario/key_shape.hpp"
#include "scenario/units.hpp"
#include "stagesim/text.hpp"

namespace stagesim {
namespace {

const Json* child(const Json* parent, const KeyStep& step) {
    if (parent == nullptr) return nullptr;
    if (!step.position) return member_of(*parent, step.label);
    const bool exists = parent->is_array() && *step.position < parent->size();
    return exists ? &(*parent)[*step.position] : nullptr;
}

std::string_view first_word(std::string_view key) {
    return key.substr(0, key.find('.'));
}

std::optional<std::size_t> as_position(std::string_view word) {
    std::size_t position = 0;
    const char* end = word.data() + word.size();
    const auto result = std::from_chars(word.data(), end, position);
    return result.ec == std::errc{} && result.ptr == end ? std::optional(position) : std::nullopt;
}

/// The item that `key` starts with, and the length of what names it. Names can hold dots, so the
/// longest wins.
std::pair<KeyStep, std::size_t> find_item(const Json* list, const KeyPath& path,
                                          std::string_view key) {
    std::vector<std::string_view> names;
    if (list != nullptr && list->is_array()) {
        for (const Json& item : *list) names.push_back(name_of_item(item));
    }
    KeyStep longest;
    for (std::size_t i = 0; i < names.size(); ++i) {
        const std::string_view name = names[i];
        const bool leads = key.starts_with(name) && (key == name || key[name.size()] == '.');
        if (leads && name.size() > longest.label.size()) longest = item_step(i, name);
    }
    if (longest.position) return {longest, longest.label.size()};
    const std::string_view word = first_word(key);
    const std::optional<std::size_t> position = as_position(word);
    if (position && *position < names.size()) {
        return {item_step(*position, names[*position]), word.size()};
    }
    throw KeyError(path, fmt::format("has {}, and none with the name or position {}{}",
                                     count_of(std::ssize(names), "item"), quote(word),
                                     suggestion(word, names)));
}

}  // namespace

KeyPath resolve_key(const Json& root, std::string_view key) {
    if (key.starts_with("conf.")) return {{"conf"}, {std::string(key.substr(5))}};
    if (key.starts_with("spark.")) return {{"conf"}, {std::string(key)}};
    constexpr std::size_t longest_path = 16;
    KeyPath path;
    for (const Json* at = &root; path.size() < longest_path; at = child(at, path.back())) {
        const std::string_view word = first_word(key);
        std::size_t used = word.size();
        if (shape_at(path) == KeyShape::list || (!path.empty() && as_position(word))) {
            const auto [item, length] = find_item(at, path, key);
            path.push_back(item);
            used = length;
        } else if (word.empty()) {
            refuse("a key is missing; write one such as cluster.cores");
        } else {
            path.push_back({std::string(word)});
        }
        if (used == key.size()) return path;
        key.remove_prefix(used + 1);
    }
    refuse("no key is nested so deeply");
}

Json value_for(const KeyPath& path, std::string_view text, std::string_view source) {
    const bool is_text = shape_at(path) == KeyShape::text;
    const bool is_structured = trim(text).starts_with('[') || trim(text).starts_with('{');
    if (path.size() == 2 && path[0].label == "conf" && text != "null") return text;
    try {
        Json value = parse_json(text, source);
        if (!is_text || !(value.is_number() || value.is_boolean())) return value;
    } catch (const Error&) {
        if (is_structured && !is_text) throw;
    }
    return text;
}

KeyPath assign(Json& root, const KeyPath& path, Json value) {
    Json* at = &root;
    KeyPath walked;
    std::optional<KeyPath> outermost;
    for (const KeyStep& step : path) {
        if (!step.position && !at->is_object()) {
            // "100ms" may give way to {"uniform": ...}, but a file's mistake must not be covered
            // up.
            const bool is_mistake = shape_at(walked) == KeyShape::object && !at->is_null();
            if (is_mistake) return path;
            *at = Json::object();
            if (!outermost) outermost = walked;
        }
        at = step.position ? &(*at)[*step.position] : &(*at)[step.label];
        walked.push_back(step);
    }
    *at = std::move(value);
    return outermost.value_or(path);
}

void erase(Json& root, const KeyPath& path) {
    if (find(root, path) == nullptr) return;
    // It lies within `root`, which is not const.
    Json& parent = *const_cast<Json*>(find(root, {path.begin(), path.end() - 1}));
    const KeyStep& last = path.back();
    last.position ? parent.erase(*last.position) : void(parent.erase(last.label));
}

const Json* find(const Json& root, const KeyPath& path) {
    const Json* at = &root;
    for (const KeyStep& step : path) at = child(at, step);
    return at;
}

}  // namespace stagesim
