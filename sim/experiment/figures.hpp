#pragma once

#include <string>
#include <string_view>

#include "stagesim/experiment/sweep_result.hpp"

// How the text forms of all results write their numbers.
namespace stagesim {

/// "12.3%". Never rounds a share to 0% or 100% that is not.
std::string format_share(double share);
/// "12.3% (10.4-14.5)".
std::string format_rate(const Rate& rate);
/// In percentage points: "+2.1 (-0.4 to +4.6)".
std::string format_gain(const Estimate<double>& gain);
/// To four significant digits, with no exponent.
std::string format_amount(double amount);
/// "20,000".
std::string format_count(std::int64_t count);
/// "1 run", "20,000 runs".
std::string format_count(std::int64_t count, std::string_view noun);

}  // namespace stagesim
