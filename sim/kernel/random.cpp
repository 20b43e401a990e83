#include "stagesim/random.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include <xxhash.h>

// libm's log and exp differ between processors, so the samplers work in fixed point.
namespace stagesim {
namespace {

using Wide = __int128_t;
using Fixed = std::int64_t;  // With 32 bits after the point.

constexpr int point = 32;
constexpr Fixed one = Fixed{1} << point;
constexpr Fixed ln2 = 2977044472;    // ln 2
constexpr Fixed log2e = 6196328019;  // 1 / ln 2
constexpr int table_bits = 10;
constexpr std::size_t table_size = std::size_t{1} << table_bits;

constexpr Fixed times(Fixed a, Fixed b) {
    return static_cast<Fixed>((Wide{a} * b) >> point);
}

// log2(1 + i / table_size). Squaring a number doubles its logarithm, which yields one bit a time.
constexpr auto log2_table = [] {
    std::array<Fixed, table_size + 1> table{};
    for (std::size_t i = 0; i < table_size; ++i) {
        Fixed value = one + static_cast<Fixed>(i << (point - table_bits));
        for (Fixed bit = one / 2; bit > 0; bit /= 2) {
            value = static_cast<Fixed>((Wide{value} * value) >> point);
            if (value < 2 * one) continue;
            value /= 2;
            table[i] += bit;
        }
    }
    table[table_size] = one;
    return table;
}();

// 2^(i / table_size), from the series of e^x.
constexpr auto exp2_table = [] {
    std::array<Fixed, table_size + 1> table{};
    for (std::size_t i = 0; i <= table_size; ++i) {
        const Fixed x = ln2 * static_cast<Fixed>(i) >> table_bits;
        for (Fixed term = one, n = 1; term > 0; term = times(term, x) / n++) table[i] += term;
    }
    return table;
}();

/// Interpolates at a fraction in [0, one).
Fixed look_up(const std::array<Fixed, table_size + 1>& table, Fixed fraction) {
    const Fixed row = fraction >> (point - table_bits);
    const Fixed rest = (fraction << table_bits) & (one - 1);
    return table[row] + times(table[row + 1] - table[row], rest);
}

/// -ln(bits / 2^64), for bits above 0.
Fixed minus_log(std::uint64_t bits) {
    const int zeros = std::countl_zero(bits);
    const auto fraction = static_cast<Fixed>((bits << zeros << 1) >> point);
    return times((zeros + 1) * one - look_up(log2_table, fraction), ln2);
}

/// Marsaglia's polar method. Division and square root are exact in IEEE 754, unlike log.
Fixed standard_normal(Random& random) {
    for (;;) {
        const std::uint64_t bits = random.next();
        const std::int64_t x = static_cast<std::int32_t>(bits);
        const std::int64_t y = static_cast<std::int32_t>(bits >> 32);
        const auto square = static_cast<std::uint64_t>(x * x) + static_cast<std::uint64_t>(y * y);
        if (square == 0 || square >> 62 != 0) continue;
        const auto radius_squared = static_cast<double>(2 * minus_log(square << 2)) * 0x1p32;
        const double scale = std::sqrt(radius_squared / static_cast<double>(square));
        return static_cast<Fixed>(static_cast<double>(x) * scale);
    }
}

Duration clamped(Wide microseconds) {
    return Duration{
        static_cast<std::int64_t>(std::clamp<Wide>(microseconds, 0, max_duration.count()))};
}

Wide scaled(Duration duration, Fixed factor) {
    return (Wide{duration.count()} * factor + one / 2) >> point;
}

struct Sampler {
    Random& random;
    std::uint64_t position;

    Duration operator()(Duration constant) const { return constant; }
    Duration operator()(const PerPartition& list) const { return list[position % list.size()]; }
    Duration operator()(const Uniform& uniform) const {
        return uniform.low + Duration{random.below((uniform.high - uniform.low).count() + 1)};
    }
    Duration operator()(const Exponential& exponential) const {
        return clamped(scaled(exponential.mean, minus_log(random.next() | 1)));
    }
    Duration operator()(const Normal& normal) const {
        return clamped(normal.mean.count() + scaled(normal.stddev, standard_normal(random)));
    }
    Duration operator()(const LogNormal& lognormal) const {
        const auto sigma = static_cast<Fixed>(lognormal.sigma * 0x1p32);
        const Fixed exponent = times(times(sigma, standard_normal(random)), log2e);
        const Wide product =
            Wide{lognormal.median.count()} * look_up(exp2_table, exponent & (one - 1));
        const Fixed shift = std::clamp<Fixed>(point - (exponent >> point), -32, 100);
        if (shift <= 0) return clamped(product << -shift);
        return clamped((product + (Wide{1} << (shift - 1))) >> shift);
    }
};

}  // namespace

std::uint64_t Random::key(std::string_view name) {
    return XXH64(name.data(), name.size(), 0);
}

Duration Random::draw(const Distribution& distribution, std::uint64_t position) {
    return std::visit(Sampler{*this, position}, distribution);
}

}  // namespace stagesim
