#include "scenario/layout.hpp"

#include <algorithm>
#include <vector>

namespace stagesim {
namespace {

constexpr std::size_t width = 100;
constexpr std::size_t indent_step = 2;

/// The position of the first `wanted` outside strings and brackets, or else the size.
std::size_t find_outside(std::string_view json, char wanted) {
    int depth = 0;
    bool in_string = false;
    for (std::size_t at = 0; at < json.size(); ++at) {
        const char byte = json[at];
        if (byte == '"') in_string = !in_string;
        if (byte == '\\') ++at;
        if (in_string) continue;
        if (byte == wanted && depth == 0) return at;
        depth += (byte == '[' || byte == '{') - (byte == ']' || byte == '}');
    }
    return json.size();
}

/// A value, with the `"key": ` before it if it has one.
struct Entry {
    std::string_view key;
    std::string_view value;
    [[nodiscard]] std::size_t size() const { return key.size() + value.size(); }
};

std::vector<Entry> entries_of(std::string_view container) {
    std::vector<Entry> entries;
    for (std::string_view rest = container.substr(1, container.size() - 2); !rest.empty();) {
        const std::string_view entry = rest.substr(0, find_outside(rest, ','));
        const std::size_t key_size = container[0] == '{' ? find_outside(entry, ':') + 2 : 0;
        entries.push_back({entry.substr(0, key_size), entry.substr(key_size)});
        rest.remove_prefix(std::min(entry.size() + 2, rest.size()));
    }
    return entries;
}

class Page {
public:
    std::string print(std::string_view json) && {
        text_.reserve(json.size() + json.size() / 8);
        one_a_line(json, 0);
        return std::move(text_ += '\n');
    }

private:
    /// `indent` is that of the line on which the entry starts.
    void put(const Entry& entry, std::size_t indent) {
        text_ += entry.key;
        const std::string_view value = entry.value;
        const bool is_container = value.size() > 2 && (value[0] == '[' || value[0] == '{');
        const bool is_table = value.starts_with("[{");
        if (!is_container || (fits(value.size()) && !(is_table && indent == indent_step))) {
            text_ += value;
        } else if (is_table || (value[0] == '{' && !entry.key.empty())) {
            one_a_line(value, indent);
        } else if (value[0] == '{') {
            text_ += '{';
            fill(value, indent + 1);
            text_ += '}';
        } else {
            text_ += '[';
            new_line(indent + indent_step);
            fill(value, indent + indent_step);
            new_line(indent);
            text_ += ']';
        }
    }

    void one_a_line(std::string_view container, std::size_t indent) {
        text_ += container.front();
        std::string_view separator;
        for (const Entry& entry : entries_of(container)) {
            text_ += separator;
            new_line(indent + indent_step);
            put(entry, indent + indent_step);
            separator = ",";
        }
        new_line(indent);
        text_ += container.back();
    }

    void fill(std::string_view container, std::size_t indent) {
        bool first = true;
        for (const Entry& entry : entries_of(container)) {
            if (!first) {
                text_ += ',';
                fits(entry.size() + 1) ? void(text_ += ' ') : new_line(indent);
            }
            put(entry, indent);
            first = false;
        }
    }

    /// Leaves room for a closing bracket and a comma.
    [[nodiscard]] bool fits(std::size_t size) const {
        return text_.size() - line_start_ + size + 2 <= width;
    }

    void new_line(std::size_t indent) {
        text_ += '\n';
        line_start_ = text_.size();
        text_.append(indent, ' ');
    }

    std::string text_;
    std::size_t line_start_ = 0;
};

}  // namespace

std::string lay_out(std::string_view json) {
    return Page().print(json);
}

}  // namespace stagesim
