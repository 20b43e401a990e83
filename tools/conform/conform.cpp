#include "conform/conform.hpp"

#include <algorithm>
#include <ostream>

#include "conform/transcript_files.hpp"
#include "stagesim/error.hpp"
#include "stagesim/text.hpp"

namespace stagesim::conform {
namespace {

constexpr std::string_view usage = R"(Usage: stagesim-conform PATH...

Replays transcripts of Spark's scheduler against stagesim's driver, and compares every decision
and the state after every step. A PATH is a transcript (.jsonl or .jsonl.zst), an archive of them
(.tar or .tar.zst), or a folder, which is searched for both.

Exit status: 0 if all pass, 1 if the driver differs from Spark, 2 for bad input.
)";

/// Goes on after bad input, so that one broken file does not hide the verdicts on the others.
class Tally {
public:
    Tally(std::ostream& out, std::ostream& err) : out_(out), err_(err) {}

    void check_path(const std::filesystem::path& path) {
        attempt("", [&] {
            for (const std::filesystem::path& file : find_transcript_files(path)) check_file(file);
        });
    }

    int close() {
        out_ << passed_ << " passed, " << mismatched_ + unreadable_ << " failed" << std::endl;
        if (unreadable_ > 0 || !out_) return 2;
        return mismatched_ > 0 ? 1 : 0;
    }

private:
    void check_file(const std::filesystem::path& file) {
        attempt("", [&] {
            for_each_transcript(file, [this](InputFile& transcript) {
                attempt(name_of_input(transcript.path()) + ": ",
                        [&] { check_transcript(transcript); });
            });
        });
    }

    void check_transcript(InputFile& transcript) {
        if (const std::optional<std::string> mismatch = find_mismatch(transcript)) {
            out_ << "FAILED " << name_of_input(transcript.path()) << ": " << *mismatch << '\n';
            ++mismatched_;
        } else {
            ++passed_;
        }
    }

    template <class Action>
    void attempt(const std::string& place, Action action) {
        try {
            action();
        } catch (const Error& error) {
            const std::string_view message = error.what();
            err_ << "stagesim-conform: " << (message.starts_with(place) ? "" : place) << message
                 << '\n';
            ++unreadable_;
        }
    }

    std::ostream& out_;
    std::ostream& err_;
    int passed_ = 0;
    int mismatched_ = 0;
    int unreadable_ = 0;
};

}  // namespace

int run(std::span<const std::string> arguments, std::ostream& out, std::ostream& err) {
    const auto asks_for_help = [](const std::string& word) {
        return word == "--help" || word == "-h";
    };
    if (std::ranges::any_of(arguments, asks_for_help)) {
        out << usage;
        return 0;
    }
    if (arguments.empty()) {
        err << usage;
        return 2;
    }
    Tally tally(out, err);
    for (const std::string& path : arguments) tally.check_path(path);
    return tally.close();
}

}  // namespace stagesim::conform
