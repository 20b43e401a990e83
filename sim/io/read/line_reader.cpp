#include "io/read/line_reader.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "stagesim/files.hpp"
#include "stagesim/text.hpp"

namespace stagesim {
namespace {

constexpr std::size_t head_size = 64U << 10U;
constexpr std::string_view blanks = " \t\r";

}  // namespace

std::optional<std::string_view> LineReader::next() {
    if (std::exchange(put_back_, false)) return line_;
    if (!next_head()) return std::nullopt;
    return whole();
}

std::optional<std::string_view> LineReader::next_head() {
    if (ending_ == Ending::not_seen) skip();
    do {
        const bool starts_line = ending_ != Ending::not_seen;
        take_line();
        if (source_.peek().empty()) return std::nullopt;
        if (starts_line) ++number_;
        look(1);
        if (ending_ == Ending::not_seen) look(head_size);
        if (line_.starts_with('{')) break;
        std::string_view text = without_bom(line_);
        text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
        source_.take(line_.size() - text.size());
        line_ = text;
    } while (line_.empty());
    return line_;
}

std::string_view LineReader::whole() {
    while (ending_ == Ending::not_seen) {
        if (line_.size() > max_file_bytes) {
            source_.refuse(fmt::format("line {} is longer than the limit of {} MiB", number_,
                                       max_file_bytes >> 20U));
        }
        // Sizes that double without overshooting the limit keep the buffer below twice the limit.
        const std::size_t doubled = 2 * line_.size();
        look(doubled > max_file_bytes / 2 ? max_file_bytes + 1 : doubled);
    }
    return line_;
}

char LineReader::skip() {
    char last = 0;
    while (true) {
        const std::size_t at = line_.find_last_not_of(blanks);
        if (at != std::string_view::npos) last = line_[at];
        if (ending_ != Ending::not_seen) return last;
        take_line();
        look(1);
    }
}

/// Finds as much of the line as the next `count` bytes hold.
void LineReader::look(std::size_t count) {
    const std::string_view bytes = source_.peek(count);
    line_ = bytes.substr(0, bytes.find('\n'));
    ending_ = line_.size() < bytes.size() ? Ending::line_feed
              : bytes.size() < count      ? Ending::end_of_text
                                          : Ending::not_seen;
}

void LineReader::take_line() {
    source_.take(line_.size() + (ending_ == Ending::line_feed ? 1 : 0));
    line_ = {};
    ending_ = Ending::end_of_text;
}

std::string_view first_line(ByteSource& source) {
    std::string_view text = without_bom(source.peek(head_size));
    text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
    return text.substr(0, text.find('\n'));
}

}  // namespace stagesim
