#include "view/result_json.hpp"

#include <nlohmann/json.hpp>

#include "view/run/rows.hpp"

namespace stagesim {

OrderedJson view::steps_json(const std::vector<Step>& steps) {
    constexpr std::array kinds{"routine", "milestone", "trouble", "recovery"};
    OrderedJson list = OrderedJson::array();
    for (const Step& step : steps) {
        OrderedJson item{{"t", micros(step.t)},
                         {"event", number(step.event)},
                         {"kind", kinds[index_of(step.kind)]},
                         {"text", step.text}};
        if (!step.state.empty()) item["state"] = step.state;
        if (!step.lesson.empty()) item["lesson"] = step.lesson;
        list.push_back(std::move(item));
    }
    return list;
}

OrderedJson view::remarks_json(const std::vector<Remark>& remarks) {
    OrderedJson list = OrderedJson::array();
    for (const Remark& remark : remarks) {
        OrderedJson item{{"t", micros(remark.t)}, {"text", remark.text}};
        if (remark.lasts != Duration{}) item["lasts"] = remark.lasts.count();
        list.push_back(std::move(item));
    }
    return list;
}

std::string to_json(const Explanation& explanation) {
    const OrderedJson document{{"title", explanation.title},
                               {"steps", view::steps_json(explanation.steps)},
                               {"left_out", explanation.left_out},
                               {"outcome", name_of(explanation.outcome)},
                               {"verdict", explanation.verdict},
                               {"causes", view::remarks_json(explanation.causes)},
                               {"critical_path", view::remarks_json(explanation.critical_path)},
                               {"critical_path_legs", explanation.critical_path_legs}};
    return json_document(document);
}

std::string to_json(const WrittenView& written) {
    return json_document({{"output", written.path.string()}, {"caveats", written.caveats}});
}

}  // namespace stagesim
