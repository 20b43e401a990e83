#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "eventlog/read/codecs.hpp"

namespace stagesim::eventlog {

/// Splits text into lines. A line's head is read first, so that one that is of no use, such as a
/// query plan of a hundred megabytes, is never held.
class LineReader {
public:
    explicit LineReader(ByteSource source) : decoder_(open_decoder(std::move(source))) {}

    /// Moves to the next line that is not blank. Returns false at the end.
    bool next();
    /// The first bytes of the line, or all that have been read.
    [[nodiscard]] const std::string& text() const { return text_; }
    /// Reads the rest of the line, and leaves `padding` bytes of capacity after it.
    void read_rest(std::size_t padding);
    /// Passes over the rest of the line, and returns its last character that is not blank.
    char skip_rest();

    [[nodiscard]] std::int64_t number() const { return number_; }
    [[nodiscard]] bool torn() const { return decoder_->torn(); }

private:
    /// Up to `most` more bytes of the line.
    std::string_view advance(std::size_t most = std::string_view::npos);

    std::unique_ptr<Decoder> decoder_;
    std::string_view unread_;
    std::string text_;
    std::int64_t number_ = 0;
    bool inside_line_ = false;
    bool ended_ = false;
};

}  // namespace stagesim::eventlog
