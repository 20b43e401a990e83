#include "trace/comparer.hpp"

#include <algorithm>

#include <fmt/core.h>
#include <fnmatch.h>

#include "stagesim/pattern.hpp"
#include "stagesim/text.hpp"

namespace stagesim {
namespace {

TracedEvent traced(const Record& record, std::int64_t line, const StageNames& stages) {
    return {.record = record, .line = line, .json = to_json(record, stages)};
}

using Fields = decltype(fields_of(Event{}, {}));

std::vector<std::string> differing_fields(const Fields& left, const Fields& right) {
    std::vector<std::string> names;
    for (const auto& field : left) {
        if (std::ranges::count(right, field) == 0) names.emplace_back(field.first);
    }
    for (const auto& field : right) {
        const bool added = std::ranges::count(left, field.first, &Fields::value_type::first) == 0;
        if (added) names.emplace_back(field.first);
    }
    return names;
}

}  // namespace

EventTypes compared_types(const CompareOptions& options) {
    if (options.events.empty()) return EventTypes{}.set();
    std::vector<std::string> names;
    for (std::size_t type = 0; type < event_type_count; ++type)
        names.emplace_back(event_name(type));
    EventTypes types;
    for (const std::string& glob : options.events) {
        EventTypes chosen;
        for (std::size_t type = 0; type < event_type_count; ++type) {
            chosen[type] = fnmatch(glob.c_str(), names[type].c_str(), 0) == 0;
        }
        if (chosen.none()) {
            throw Error(fmt::format("no event's name matches \"{}\"{}", printable(glob),
                                    suggestion(glob, names)));
        }
        types |= chosen;
    }
    return types;
}

Comparer::Comparer(TraceReader& left, StageNames right_stages, const CompareOptions& options,
                   Observer* left_observer)
    : reader_(left),
      left_observer_(left_observer),
      left_stages_(stage_names(left.scenario())),
      right_stages_(std::move(right_stages)),
      types_(compared_types(options)),
      // A cause is a position, which moves with the events that are not compared.
      omit_{.times = options.ignore_times, .causes = !types_.all()},
      left_format_(left_stages_, omit_),
      right_format_(right_stages_, omit_) {}

void Comparer::compare(const Record& right, std::int64_t line) {
    if (difference_ || !types_[right.event.index()]) return;
    const std::string_view text = right_format_(right);
    const bool may_skip = left_observer_ == nullptr && !omit_.times && !omit_.causes;
    if (may_skip && reader_.skip(text, right.event.index())) return agree(right);
    if (!read_compared_left()) return differ(nullptr, &right, line);
    if (left_format_(left_) == text) return agree(right);
    differ(&left_, &right, line);
}

std::optional<Difference> Comparer::finish() {
    if (!difference_ && read_compared_left()) differ(&left_, nullptr, 0);
    while (read_left()) continue;
    return std::move(difference_);
}

bool Comparer::read_left() {
    if (!reader_.next(left_)) return false;
    if (left_observer_ != nullptr) left_observer_->observe(left_);
    return true;
}

bool Comparer::read_compared_left() {
    while (read_left()) {
        if (types_[left_.event.index()]) return true;
    }
    return false;
}

void Comparer::agree(const Record& right) {
    Agreed& slot = recent_[agreed_++ % recent_.size()];
    slot.record = right;
    slot.line = reader_.line();
}

void Comparer::differ(const Record* left, const Record* right, std::int64_t right_line) {
    Difference& difference = difference_.emplace();
    for (auto i = std::max<std::int64_t>(agreed_ - std::ssize(recent_), 0); i < agreed_; ++i) {
        const Agreed& slot = recent_[i % recent_.size()];
        difference.before.push_back(traced(slot.record, slot.line, right_stages_));
    }
    if (left != nullptr) difference.left = traced(*left, reader_.line(), left_stages_);
    if (right != nullptr) difference.right = traced(*right, right_line, right_stages_);
    if (left == nullptr || right == nullptr || left->event.index() != right->event.index()) return;

    std::vector<std::string>& fields = difference.fields;
    fields = differing_fields(fields_of(left->event, left_stages_),
                              fields_of(right->event, right_stages_));
    if (!omit_.times && left->t != right->t) fields.insert(fields.begin(), "t");
    if (!omit_.causes && left->cause != right->cause) fields.emplace_back("cause");
}

}  // namespace stagesim
