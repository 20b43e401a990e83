#include "view/report/page.hpp"

#include <boost/algorithm/string/replace.hpp>

#include "kernel/assert.hpp"

namespace stagesim::view {

std::string fill_page(std::string_view page, const OrderedJson& data) {
    constexpr std::string_view opening = R"(<script id="data" type="application/json">)";
    const std::size_t at = page.find(opening);
    STAGESIM_ASSERT(at != std::string_view::npos);
    // JSON has "<" only in strings. Without one, nothing can close the element or open a comment.
    const std::string inert = boost::replace_all_copy(json_line(data), "<", "\\u003c");
    return std::string(page).insert(at + opening.size(), inert);
}

}  // namespace stagesim::view
