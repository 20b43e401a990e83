#include "scenario/key_error.hpp"

#include "stagesim/text.hpp"

namespace stagesim {

std::string abridge(std::string_view text) {
    std::size_t kept = 100;
    if (text.size() <= kept) return printable(text);
    while (kept > 0 && (text[kept] & 0xc0) == 0x80) --kept;  // Not inside a UTF-8 character.
    return printable(text.substr(0, kept)) + "...";
}

std::string to_string(const KeyPath& path) {
    std::string text;
    for (const KeyStep& step : path) {
        if (!text.empty()) text += '.';
        const bool unnamed = step.position && step.label.empty();
        text += unnamed ? std::to_string(*step.position) : abridge(step.label);
    }
    return text;
}

KeyError::KeyError(KeyPath path, std::string cause)
    : Error(to_string(path) + ": " + cause), path_(std::move(path)), cause_(std::move(cause)) {}

std::string quote(std::string_view text) {
    return '"' + abridge(text) + '"';
}

void rethrow_within(KeyStep step, const Error& error) {
    KeyPath path{std::move(step)};
    const auto* inner = dynamic_cast<const KeyError*>(&error);
    if (inner == nullptr) throw KeyError(std::move(path), error.what());
    path.insert(path.end(), inner->path().begin(), inner->path().end());
    throw KeyError(std::move(path), inner->cause());
}

}  // namespace stagesim
