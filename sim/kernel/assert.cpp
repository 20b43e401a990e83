#include "kernel/assert.hpp"

#include <filesystem>

#include <fmt/core.h>

#include "stagesim/error.hpp"

namespace stagesim {

void assertion_failed(const char* condition, const char* file, int line) {
    throw Bug(fmt::format("{}:{}: assertion failed: {}",
                          std::filesystem::path(file).filename().string(), line, condition));
}

}  // namespace stagesim
