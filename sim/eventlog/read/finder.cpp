#include "eventlog/read/finder.hpp"

#include <algorithm>
#include <map>
#include <memory>
#include <utility>

#include <fmt/format.h>

#include "eventlog/read/reader.hpp"
#include "io/read/archive.hpp"
#include "io/read/decompression.hpp"
#include "stagesim/text.hpp"

namespace stagesim::eventlog {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t most_files = 100'000;
constexpr int most_nested_archives = 3;

/// Reading is put off where it can be, and its errors always are: the log may not be the one
/// wanted.
using ReadLog = std::function<Application()>;

ReadLog read_now(ByteSource& text) {
    return [application = std::make_shared<Application>(read_application(text))] {
        return std::move(*application);
    };
}

ReadLog read_later(const fs::path& path) {
    return [path] { return read_application(InputFile(path).source()); };
}

ReadLog rethrow_later() {
    return [error = std::current_exception()]() -> Application { std::rethrow_exception(error); };
}

bool are_attempts_of_one_application(const fs::path& left, const fs::path& right) {
    const std::optional<Attempt> one = attempt_of(left);
    const std::optional<Attempt> other = attempt_of(right);
    return one && other && one->application == other->application && one->number != other->number;
}

/// Is shown each file once, as a compressed archive allows no more, and then chooses.
class LogFinder {
public:
    LogFinder(fs::path input, std::optional<std::int32_t> attempt)
        : input_(std::move(input)), wanted_attempt_(attempt) {}

    void add_folder() {
        std::error_code error;
        for (fs::recursive_directory_iterator entry(input_, error), end; !error && entry != end;
             entry.increment(error)) {
            count_file();
            const fs::path& path = entry->path();
            InputGuard::protect(path);
            std::error_code dangling;
            if (is_sidecar(path.filename())) {
                entry.disable_recursion_pending();
            } else if (entry->is_regular_file(dangling)) {
                add_file(path.lexically_relative(input_), ByteSource::of_file(path), 0);
            }
        }
        if (error) refuse("cannot read: " + error.message());
    }

    void add_archive(const fs::path& name, ByteSource& archive, int depth) {
        if (depth == most_nested_archives) {
            archive.refuse(fmt::format("archives are nested more than {} deep", depth));
        }
        for_each_member(archive, [&](const fs::path& member, ByteSource stored) {
            count_file();
            if (!is_sidecar(member)) add_file(name / member, std::move(stored), depth + 1);
        });
    }

    Application read_chosen() && {
        // Beside the parts of a rolled log, another log is a copy that someone has made.
        std::erase_if(logs_,
                      [&](const auto& log) { return rolled_.contains(log.first.parent_path()); });
        for (auto& [folder, files] : rolled_) {
            logs_[folder] = [this, &files = files] { return read_rolled(std::move(files)); };
        }
        if (logs_.empty()) refuse("not a Spark event log: " + why_no_log_);
        if (logs_.size() == 1 && !wanted_attempt_) return logs_.begin()->second();

        const std::map<std::int32_t, fs::path> attempts = list_attempts();
        std::vector<std::int32_t> numbers;
        numbers.reserve(attempts.size());
        for (const auto& [number, name] : attempts) numbers.push_back(number);
        const std::int32_t chosen = wanted_attempt_.value_or(numbers.back());
        if (!attempts.contains(chosen)) {
            refuse(fmt::format("holds no attempt {}, only {}", chosen, fmt::join(numbers, ", ")));
        }
        Application application = logs_.at(attempts.at(chosen))();
        if (!wanted_attempt_) application.attempts_found = std::move(numbers);
        return application;
    }

    /// A log that is given by itself.
    void add_only(ByteSource& text) { logs_[input_.filename()] = read_now(text); }

private:
    void add_file(const fs::path& name, ByteSource stored, int depth) {
        if (is_of_rolled_log(name)) {
            rolled_[name.parent_path()].push_back({name, spool_.keep(stored)});
            return;
        }
        const bool on_disk = stored.is_on_disk();
        std::optional<ByteSource> archive;
        try {
            ByteSource text = decompressed(std::move(stored));
            if (is_archive(text)) {
                archive = std::move(text);
            } else if (const auto cause = why_no_log(text)) {
                why_no_log_ =
                    fmt::format("no file in it is one. Of {}: {}", quoted_name(name), *cause);
            } else {
                logs_[name] = on_disk ? read_later(text.name()) : read_if_wanted(name, text);
            }
        } catch (const Error&) {
            logs_[name] = rethrow_later();
        }
        if (archive) add_archive(name, *archive, depth);
    }

    ReadLog read_if_wanted(const fs::path& name, ByteSource& text) const {
        if (logs_.empty() || are_attempts_of_one_application(name, logs_.begin()->first)) {
            return read_now(text);
        }
        return [this]() -> Application { refuse_several(); };
    }

    [[nodiscard]] Application read_rolled(std::vector<Part> files) const {
        LogParts parts;
        try {
            parts = order_parts(std::move(files));
        } catch (const Error& error) {
            refuse(error.what());
        }
        return read_application(parts, input_);
    }

    [[nodiscard]] std::map<std::int32_t, fs::path> list_attempts() const {
        const fs::path& first = logs_.begin()->first;
        std::map<std::int32_t, fs::path> attempts;
        for (const auto& [name, read] : logs_) {
            if (name != first && !are_attempts_of_one_application(name, first)) refuse_several();
            // A rolled log may be the very folder that was given.
            const auto attempt = attempt_of(name.empty() ? (input_ / "").parent_path() : name);
            if (attempt && !attempts.emplace(attempt->number, name).second) refuse_several();
        }
        if (attempts.empty()) refuse("holds one log, whose name gives no attempt to choose");
        return attempts;
    }

    void count_file() {
        if (++files_ > most_files) refuse(fmt::format("holds more than {} files", most_files));
    }

    [[noreturn]] void refuse_several() const {
        refuse(fmt::format("holds {} logs, such as {} and {}; give one of them", logs_.size(),
                           quoted_name(logs_.begin()->first), quoted_name(logs_.rbegin()->first)));
    }

    [[noreturn]] void refuse(std::string_view cause) const {
        throw Error(fmt::format("{}: {}", name_of_input(input_), cause));
    }

    fs::path input_;
    std::optional<std::int32_t> wanted_attempt_;
    Spool spool_;
    std::map<fs::path, ReadLog> logs_;
    std::map<fs::path, std::vector<Part>> rolled_;  // By their folder.
    std::string why_no_log_ = "it holds no files";
    std::size_t files_ = 0;
};

}  // namespace

Application read_folder(const fs::path& folder, std::optional<std::int32_t> attempt) {
    LogFinder finder(folder, attempt);
    finder.add_folder();
    return std::move(finder).read_chosen();
}

Application read_log_file(InputFile& file, std::optional<std::int32_t> attempt) {
    LogFinder finder(file.path(), attempt);
    if (is_archive(file.source())) {
        finder.add_archive({}, file.source(), 0);
    } else {
        finder.add_only(file.source());
    }
    return std::move(finder).read_chosen();
}

}  // namespace stagesim::eventlog
