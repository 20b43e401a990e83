#include "eventlog/read/line_reader.hpp"

#include <fmt/core.h>

#include "stagesim/error.hpp"

namespace stagesim::eventlog {
namespace {

constexpr std::size_t head_size = 256;
constexpr std::size_t longest_line = 256U << 20U;
constexpr std::string_view blanks = " \t\r";
constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";

}  // namespace

std::string_view LineReader::advance(std::size_t most) {
    if (unread_.empty()) unread_ = decoder_->next();
    ended_ = unread_.empty();
    const std::string_view window = unread_.substr(0, most);
    const std::size_t newline = window.find('\n');
    const std::string_view piece = window.substr(0, newline);
    unread_.remove_prefix(newline == std::string_view::npos ? piece.size() : newline + 1);
    inside_line_ = !ended_ && newline == std::string_view::npos;
    return piece;
}

bool LineReader::next() {
    skip_rest();
    text_.clear();
    while (text_.empty() && !ended_) {
        if (!inside_line_) ++number_;
        do {
            text_ += advance(head_size);
        } while (inside_line_ && text_.size() < head_size);
        if (text_.starts_with(byte_order_mark)) text_.erase(0, byte_order_mark.size());
        text_.erase(0, text_.find_first_not_of(blanks));
    }
    return !text_.empty();
}

void LineReader::read_rest(std::size_t padding) {
    while (inside_line_) {
        text_ += advance();
        if (text_.size() > longest_line) {
            throw Error(fmt::format("line {} is longer than the limit of {} MiB", number_,
                                    longest_line >> 20U));
        }
    }
    text_.reserve(text_.size() + padding);
}

char LineReader::skip_rest() {
    char last = 0;
    for (std::string_view piece = text_;; piece = advance()) {
        const std::size_t at = piece.find_last_not_of(blanks);
        if (at != std::string_view::npos) last = piece[at];
        if (!inside_line_) return last;
    }
}

}  // namespace stagesim::eventlog
