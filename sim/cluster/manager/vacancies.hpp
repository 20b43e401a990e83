#pragma once

#include <vector>

#include "stagesim/ids.hpp"

namespace stagesim {

/// The places on hosts where an executor could start.
class Vacancies {
public:
    void add(HostId host, std::int32_t places = 1) { vacancies_.push_back({host, places}); }

    /// Takes the newest place on a host that is `usable`, or returns none. It forgets the unusable
    /// ones that it passes, for good.
    template <class Usable>
    HostId take(Usable usable) {
        for (; !vacancies_.empty(); vacancies_.pop_back()) {
            Vacancy& newest = vacancies_.back();
            if (newest.places == 0 || !usable(newest.host)) continue;
            --newest.places;
            return newest.host;
        }
        return HostId::none;
    }

private:
    struct Vacancy {
        HostId host;
        std::int32_t places;
    };

    std::vector<Vacancy> vacancies_;
};

}  // namespace stagesim
