#include "scenario/json_text.hpp"

#include <algorithm>
#include <istream>

#include <nlohmann/json.hpp>

#include "scenario/limits.hpp"
#include "scenario/units.hpp"
#include "stagesim/text.hpp"

namespace stagesim {
namespace {

std::string line_and_column(std::string_view text, std::size_t offset) {
    const std::string_view before = text.substr(0, offset);
    const std::string_view line = before.substr(before.rfind('\n') + 1);
    const auto starts_character = [](char byte) { return (byte & 0xc0) != 0x80; };
    return fmt::format("{}:{}", std::ranges::count(before, '\n') + 1,
                       std::ranges::count_if(line, starts_character) + 1);
}

/// Follows the parser through a text, and knows where the current token starts.
class TokenWalker : public nlohmann::json_sax<Json>, std::streambuf {
public:
    explicit TokenWalker(std::string_view text) : text_(text) {
        char* begin = const_cast<char*>(text.data());  // A get area is only read.
        setg(begin, begin, begin + text.size());
    }

    void walk() {
        std::istream stream(this);
        Json::sax_parse(stream, static_cast<nlohmann::json_sax<Json>*>(this),
                        Json::input_format_t::json, /*strict=*/true, /*ignore_comments=*/true);
    }

    bool null() final { return passed(on_value(nullptr)); }
    bool boolean(bool value) final { return passed(on_value(value)); }
    // The parser sees the end of a number by reading one character more.
    bool number_integer(std::int64_t value) final { return passed(on_value(value), 1); }
    bool number_unsigned(std::uint64_t value) final { return passed(on_value(value), 1); }
    bool number_float(double value, const std::string& /*text*/) final {
        return passed(on_value(value), 1);
    }
    bool string(std::string& value) final { return passed(on_value(value)); }
    bool binary(Json::binary_t& /*value*/) final { return false; }
    bool start_object(std::size_t /*size*/) final { return passed(on_value(Json::object())); }
    bool start_array(std::size_t /*size*/) final { return passed(on_value(Json::array())); }
    bool key(std::string& name) final { return passed(on_key(name)); }
    bool end_object() final { return passed(on_close()); }
    bool end_array() final { return passed(on_close()); }

protected:
    // Each returns whether to go on. An object or a list arrives empty, before its contents.
    virtual bool on_value(Json value) = 0;
    virtual bool on_key(const std::string& name) = 0;
    virtual bool on_close() = 0;

    [[nodiscard]] std::string_view text() const { return text_; }

    struct Gap {
        std::size_t end = 0;
        std::optional<std::size_t> comma;
    };

    /// What lies between the last token and the current one.
    [[nodiscard]] Gap gap() const {
        Gap gap{.end = last_token_end_};
        while (gap.end < text_.size()) {
            const std::string_view rest = text_.substr(gap.end);
            if (rest.starts_with("//") || rest.starts_with("/*")) {
                const std::string_view closer = rest[1] == '/' ? "\n" : "*/";
                gap.end += std::min(rest.find(closer, 2), rest.size()) + closer.size();
                continue;
            }
            if (std::string_view(" \t\r\n,:").find(rest[0]) == std::string_view::npos) break;
            if (rest[0] == ',') gap.comma = gap.end;
            ++gap.end;
        }
        gap.end = std::min(gap.end, text_.size());
        return gap;
    }

private:
    bool passed(bool go_on, std::size_t read_ahead = 0) {
        last_token_end_ = gptr() - eback() - read_ahead;
        return go_on;
    }

    std::string_view text_;
    std::size_t last_token_end_ = 0;
};

/// The parser's own words, without its numbering and its echo of the input.
std::string parser_cause(std::string_view message) {
    const std::size_t dash = message.find(" - ");
    if (dash == std::string_view::npos) return "this number is too large";
    message.remove_prefix(dash + 3);
    return printable(message.substr(0, message.find("; last read")));
}

/// Names the slips that people make, given the rest of the line from the bad token on.
std::string syntax_cause(std::string_view line, std::string_view message) {
    const auto has = [](std::string_view text, std::string_view part) {
        return text.find(part) != std::string_view::npos;
    };
    const bool unreadable = has(message, "invalid ");
    if (has(message, "UTF-8")) return "this text is not UTF-8; save the file as UTF-8";
    if (line.starts_with('\'')) return "JSON needs double quotes, not single ones";
    if (line.starts_with('#')) return "a comment starts with //, not #";
    if (line.starts_with("\u00a0")) return "a no-break space; use an ordinary one";
    if (unreadable && (has(line, "\u201c") || has(line, "\u201d"))) {
        return "JSON needs straight quotes (\"), not curly ones";
    }
    if (has(message, "U+000A") || has(message, "U+000D")) return "this string has no closing quote";
    if (has(message, "unexpected end of input")) return "the text ends before the JSON does";
    if (has(message, "invalid literal")) {
        const std::string_view word = line.substr(0, line.find_first_of(" \t\r,:]}", 1));
        return abridge(word) + " is not JSON; text needs double quotes";
    }
    if (has(message, "expected '}'") || has(message, "expected ']'")) {
        return parser_cause(message) + " or a comma";
    }
    return parser_cause(message);
}

class Builder final : public TokenWalker {
public:
    Builder(std::string_view text, std::string_view source, Json& root)
        : TokenWalker(text), source_(source), slot_(&root) {}

    bool parse_error(std::size_t position, const std::string& /*token*/,
                     const Json::exception& error) override {
        const Gap before = gap();
        const std::size_t start = std::min(before.end, position - 1);
        const std::string_view rest = text().substr(std::min(start, text().size()));
        if (before.comma && (rest.starts_with(']') || rest.starts_with('}'))) {
            fail(*before.comma, "syntax error: JSON allows no comma after the last item");
        }
        fail(start, "syntax error: " + syntax_cause(rest.substr(0, rest.find('\n')), error.what()));
    }

private:
    struct Open {
        Json* container;
        const std::string* key = nullptr;
    };

    bool on_value(Json value) override {
        if (++values_ > limits::json_values) {
            fail(gap().end, fmt::format("past the limit of {} values", limits::json_values));
        }
        if (!open_.empty() && open_.back().container->is_array()) {
            slot_ = &open_.back().container->emplace_back();
        }
        *slot_ = std::move(value);
        if (slot_->is_structured()) open_.push_back({slot_});
        if (open_.size() > limits::nesting) {
            fail(gap().end, fmt::format("nested past the limit of {} levels", limits::nesting));
        }
        return true;
    }

    bool on_key(const std::string& name) override {
        const auto [member, is_new] =
            open_.back().container->get_ref<Json::object_t&>().try_emplace(name);
        open_.back().key = &member->first;
        if (!is_new) fail(gap().end, to_string(path()) + ": duplicate key");
        slot_ = &member->second;
        return true;
    }

    bool on_close() override {
        open_.pop_back();
        return true;
    }

    [[nodiscard]] KeyPath path() const {
        KeyPath path;
        for (const Open& open : open_) {
            path.push_back(open.key ? KeyStep{*open.key} : item_step(open.container->size() - 1));
        }
        return path;
    }

    [[noreturn]] void fail(std::size_t offset, std::string_view cause) const {
        refuse("{}:{}: {}", source_, line_and_column(text(), offset), cause);
    }

    std::string_view source_;
    Json* slot_;
    std::vector<Open> open_;
    std::int32_t values_ = 0;
};

class Locator final : public TokenWalker {
public:
    Locator(std::string_view text, const KeyPath& path)
        : TokenWalker(text), path_(path), offset_(gap().end) {}

    [[nodiscard]] JsonPlace place() const { return {found_, line_and_column(text(), offset_)}; }

    bool parse_error(std::size_t /*position*/, const std::string& /*token*/,
                     const Json::exception& /*error*/) override {
        return false;
    }

private:
    bool on_value(Json value) override {
        const bool in_list = !next_item_.empty() && next_item_.back();
        if (in_list && !reach(item_step((*next_item_.back())++))) return false;
        if (value.is_structured()) next_item_.emplace_back();
        if (value.is_array()) next_item_.back() = 0;
        return true;
    }

    bool on_key(const std::string& name) override { return reach({name}); }

    bool on_close() override {
        next_item_.pop_back();
        return true;
    }

    bool reach(const KeyStep& step) {
        const std::size_t depth = next_item_.size();
        if (depth <= found_ || found_ == path_.size()) return false;
        if (depth == found_ + 1 && step == path_[found_]) {
            ++found_;
            offset_ = gap().end;
        }
        return true;
    }

    const KeyPath& path_;
    std::vector<std::optional<std::size_t>> next_item_;  // Per open list; unset for an object.
    std::size_t found_ = 0;
    std::size_t offset_;
};

}  // namespace

std::string_view as_text_file(std::string_view text, std::string_view source) {
    if (text.find('\0') != std::string_view::npos) {
        refuse("{}: holds zero bytes, so it is UTF-16 or binary; save it as UTF-8 text", source);
    }
    return without_bom(text);
}

Json parse_json(std::string_view text, std::string_view source) {
    text = as_text_file(text, source);
    if (trim(text).empty()) refuse("{}: is empty", source);
    Json root;
    Builder(text, source, root).walk();
    return root;
}

JsonPlace locate(std::string_view text, const KeyPath& path) {
    Locator locator(without_bom(text), path);
    locator.walk();
    return locator.place();
}

}  // namespace stagesim
