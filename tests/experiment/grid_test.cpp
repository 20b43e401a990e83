#include "stagesim/experiment/grid.hpp"

#include "scenarios.hpp"
#include "support/catch.hpp"

using namespace stagesim;
using namespace stagesim::test;
using Strings = std::vector<std::string>;

TEST_CASE("an axis splits at commas outside JSON") {
    CHECK(parse_axis("a.b=1, 2 ,x=y").values == Strings{"1", "2", "x=y"});
    CHECK(parse_axis(R"(k={"uniform":["1s","2s"]},"a,\"]",3s)").values ==
          Strings{R"({"uniform":["1s","2s"]})", R"("a,\"]")", "3s"});
    CHECK_THROWS_WITH(parse_axis("cores"), contains("KEY=A,B,C"));
}

TEST_CASE("a grid has every combination, with the last key fastest") {
    const Grid grid =
        make_grid({{"a", two_stages()}, {"b", flaky_tasks()}},
                  {{"cluster.cores", {"1", "3"}}, {"spark.task.maxFailures", {"2", "5"}}});
    CHECK(grid.keys == Strings{"variant", "cluster.cores", "spark.task.maxFailures"});
    REQUIRE(grid.points.size() == 8);
    CHECK(grid.points[1].values == Strings{"a", "1", "5"});
    CHECK(grid.points[6].values == Strings{"b", "3", "2"});
    const Scenario& scenario = grid.points[6].simulator.scenario();
    CHECK(scenario.cluster.cores == 3);
    CHECK(scenario.conf.at("spark.task.maxFailures") == "2");
    CHECK(scenario.faults.size() == 1);
}

TEST_CASE("a key that can have no effect is refused") {
    const auto vary = [](std::string_view text) {
        return make_grid(two_stages(), {parse_axis(text)});
    };
    CHECK_THROWS_WITH(vary("spark.executor.memory=1g,2g"), contains("no effect"));
    CHECK_THROWS_WITH(vary("spark.task.maxFailure=1,2"), contains("spark.task.maxFailures"));
    CHECK_THROWS_WITH(vary("name=a,b"), contains("no effect"));
    CHECK_THROWS_WITH(vary("expect.outcome=failed,hung"), contains("no effect"));
    CHECK_THROWS_WITH(vary("seed=1,2"), contains("--seed"));
    CHECK_THROWS_WITH(vary("network.latency=1s,1000ms"), contains("same scenario"));
    CHECK_THROWS_WITH(vary("spark.speculation.quantile=0.5,0.9"),
                      contains("spark.speculation=true"));
    CHECK_THROWS_WITH(vary("cluster.cores=1,1"), contains("twice"));
    CHECK_THROWS_WITH(vary("cluster.cores=1,"), contains("empty"));
    CHECK_THROWS_WITH(vary("cluster.cores=1,none"), contains("cluster.cores=none"));
}

TEST_CASE("a setting has an effect if its switch is on at some point") {
    CHECK(make_grid(two_stages(), {parse_axis("spark.speculation.quantile=0.5,0.9"),
                                   parse_axis("spark.speculation=false,true")})
              .points.size() == 4);
}

TEST_CASE("a grid past the limit is refused before it is built") {
    Strings values;
    for (int i = 1; i <= 101; ++i) values.push_back(std::to_string(i));
    CHECK_THROWS_WITH(
        make_grid(two_stages(), {{"cluster.cores", values}, {"cluster.executors", values}}),
        contains("10000 points"));
}
