// The floor's workload on SimGrid: an actor for each core, and two messages for each task.
// usage: simgrid PARTITIONS EXECUTORS
#include <array>
#include <cstdio>
#include <random>
#include <string>
#include <vector>

#include <simgrid/s4u.hpp>

namespace s4u = simgrid::s4u;

namespace {

constexpr int cores_per_executor = 8;
constexpr int stop = -1;

struct Core {
    s4u::Mailbox* mailbox = nullptr;
    int stage = stop;
    double seconds = 0;
};

void work(Core* core, s4u::Mailbox* driver) {
    while (core->mailbox->get<Core>()->stage != stop) {
        s4u::this_actor::sleep_for(core->seconds);
        driver->put_init(core, 0)->detach();
    }
}

void drive(std::vector<Core>* cores, s4u::Mailbox* inbox, int partitions) {
    std::mt19937_64 random(1);
    std::uniform_real_distribution<double> seconds(0.05, 0.15);
    std::vector<Core*> idle;
    for (Core& core : *cores) idle.push_back(&core);
    std::array<int, 5> launched{};
    std::array<int, 5> finished{};
    const auto done = [&](int stage) { return finished[stage] == partitions; };
    const auto ready = [&](int stage) {
        return stage < 3 || (stage == 3 ? done(1) && done(2) : done(0) && done(3));
    };
    while (!done(4)) {
        for (int stage = 0; stage < 5; ++stage) {
            for (; !idle.empty() && launched[stage] < partitions && ready(stage); idle.pop_back()) {
                ++launched[stage];
                idle.back()->stage = stage;
                idle.back()->seconds = seconds(random);
                idle.back()->mailbox->put_init(idle.back(), 0)->detach();
            }
        }
        idle.push_back(inbox->get<Core>());
        ++finished[idle.back()->stage];
    }
    std::printf("%.0f\n", s4u::Engine::get_clock() * 1000);
    for (Core& core : *cores) {
        core.stage = stop;
        core.mailbox->put(&core, 0);
    }
}

}  // namespace

int main(int argc, char** argv) {
    if (argc != 3) return 2;
    const int partitions = std::atoi(argv[1]);
    std::vector<Core> cores(static_cast<std::size_t>(std::atoi(argv[2])) * cores_per_executor);

    s4u::Engine engine(&argc, argv);
    s4u::Engine::set_config("network/model:Constant");
    s4u::Engine::set_config("network/latency-factor:0.001");
    s4u::Engine::set_config("contexts/stack-size:64");
    s4u::NetZone* zone = s4u::create_empty_zone("cluster");
    s4u::Host* host = zone->create_host("host", 1e9)->seal();
    zone->seal();

    s4u::Mailbox* inbox = s4u::Mailbox::by_name("driver");
    inbox->set_receiver(s4u::Actor::create("driver", host, drive, &cores, inbox, partitions));
    for (std::size_t i = 0; i < cores.size(); ++i) {
        cores[i].mailbox = s4u::Mailbox::by_name(std::to_string(i));
        cores[i].mailbox->set_receiver(s4u::Actor::create("core", host, work, &cores[i], inbox));
    }
    engine.run();
}
