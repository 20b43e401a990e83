#pragma once

#include <array>
#include <optional>

#include "stagesim/comparison.hpp"
#include "stagesim/trace.hpp"
#include "trace/line_format.hpp"

namespace stagesim {

/// The types that the globs choose. Throws Error for one that chooses nothing.
EventTypes compared_types(const CompareOptions& options);

/// Compares the run that it observes, the right one, with a trace, the left one. Events are
/// compared as they are spelt, so the two scenarios may number their stages differently.
class Comparer : public Observer {
public:
    /// `left_observer`, if given, is shown each event of the trace as it is read.
    Comparer(TraceReader& left, StageNames right_stages, const CompareOptions& options,
             Observer* left_observer = nullptr);

    [[nodiscard]] EventTypes interests() const override { return types_; }
    void observe(const Record& record) override { compare(record, number(record.id) + 2); }
    void compare(const Record& right, std::int64_t line);

    /// After the last event. Reads the trace to its end, so that damage never goes unseen.
    /// The events in the result have no `words` yet.
    std::optional<Difference> finish();

    [[nodiscard]] std::int64_t agreed() const { return agreed_; }

private:
    struct Agreed {
        Record record;  // The right one: the left one may never have been decoded.
        std::int64_t line = 0;
    };

    bool read_left();
    bool read_compared_left();
    void agree(const Record& right);
    void differ(const Record* left, const Record* right, std::int64_t right_line);

    TraceReader& reader_;
    Observer* left_observer_;
    StageNames left_stages_;
    StageNames right_stages_;
    EventTypes types_;
    Omissions omit_;
    LineFormat left_format_;
    LineFormat right_format_;
    Record left_;
    std::array<Agreed, 3> recent_;
    std::int64_t agreed_ = 0;
    std::optional<Difference> difference_;
};

}  // namespace stagesim
