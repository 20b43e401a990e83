#pragma once

#include <filesystem>

#include "io/descriptor.hpp"

namespace stagesim {

/// The next content of a regular file, which is written elsewhere until it is whole.
///
/// As a rule the draft is then renamed over the old file. Where a new file could not stand in for
/// the old, because of its owner, its other hard links or its folder, the draft is copied into it.
class Replacement {
public:
    /// Throws Error, naming `path`, if it could not be replaced.
    explicit Replacement(std::filesystem::path path);
    Replacement(const Replacement&) = delete;
    Replacement& operator=(const Replacement&) = delete;
    ~Replacement() { discard_named_draft(); }

    [[nodiscard]] const Descriptor& draft() const { return draft_; }
    void commit();

private:
    void create_named_draft(unsigned mode);
    void discard_named_draft();
    void copy_into_target() const;

    std::filesystem::path path_;
    std::filesystem::path target_;
    std::filesystem::path draft_path_;  // Empty if the draft is to be copied.
    Descriptor draft_;
};

}  // namespace stagesim
