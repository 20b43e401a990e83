#include <iostream>
#include <string>
#include <vector>

#include "conform/conform.hpp"

int main(int argc, char** argv) {
    const std::vector<std::string> arguments(argv + 1, argv + argc);
    return stagesim::conform::run(arguments, std::cout, std::cerr);
}
