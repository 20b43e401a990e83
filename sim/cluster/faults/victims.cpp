#include "cluster/faults/victims.hpp"

#include <algorithm>
#include <cmath>

#include "cluster/cluster.hpp"
#include "scenario/draws_hosts.hpp"

namespace stagesim {
namespace {

bool names_a_target(const Fault& fault) {
    return fault.executor || fault.host || fault.role;
}

/// Keeps the fault's `count` or `fraction` of the candidates, in their order.
template <class Candidate>
void draw_among(std::vector<Candidate>& candidates, const Fault& fault, Random& random) {
    std::size_t wanted = fault.count.value_or(1);
    if (fault.fraction) {
        const double share = *fault.fraction * static_cast<double>(candidates.size());
        wanted = std::max<std::size_t>(static_cast<std::size_t>(std::lround(share)), share > 0);
    }
    if (wanted == 1 && !candidates.empty()) {
        candidates = {candidates[random.below(candidates.size())]};
        return;
    }
    std::size_t kept = 0;
    for (std::size_t i = 0; i < candidates.size(); ++i) {
        if (random.below(candidates.size() - i) < wanted - kept) candidates[kept++] = candidates[i];
    }
    candidates.erase(candidates.begin() + kept, candidates.end());
}

}  // namespace

Victims::Victims(Cluster& cluster) : cluster_(cluster) {
    for (const Fault& fault : cluster.model.scenario.faults) {
        if (!fault.role || fault.role->kind != Role::Kind::running) continue;
        stage_has_role_.resize(cluster.model.graph.node_count());
        stage_has_role_[index_of(fault.role->stage)] = true;
    }
    if (!stage_has_role_.empty()) cluster.events.subscribe(*this);
}

std::vector<Party> Victims::choose(const Fault& fault, Random& random,
                                   std::optional<Party> within) const {
    if (names_a_target(fault)) {
        const std::optional<Party> target = named(fault);
        return target && is_living(*target) ? std::vector{*target} : std::vector<Party>{};
    }
    const bool hosts = draws_hosts(fault);
    const bool notice = fault.kind == FaultKind::decommission;
    std::vector<Party> candidates;
    const auto consider = [&](ExecutorId executor) {
        const Address address = cluster_.executors.address(executor);
        if (!cluster_.executors[executor].alive || !covers(fault.among, address)) return;
        if (notice && cluster_.manager.is_doomed(address.host)) return;
        candidates.push_back(hosts ? Party{address.host} : Party{executor});
    };
    if (!within) {
        candidates.reserve(cluster_.executors.live().size());
        std::ranges::for_each(cluster_.executors.live(), consider);
    } else if (const auto* host = std::get_if<HostId>(&*within)) {
        std::ranges::for_each(cluster_.manager.executors_on(*host), consider);
    } else {
        consider(std::get<ExecutorId>(*within));
    }
    if (hosts) {
        std::ranges::sort(candidates);
        candidates.erase(std::unique(candidates.begin(), candidates.end()), candidates.end());
    }
    draw_among(candidates, fault, random);
    return candidates;
}

std::vector<Victims::Output> Victims::choose_outputs(const Fault& fault, Random& random,
                                                     std::optional<Party> within) const {
    std::vector<Output> outputs;
    const std::optional<Party> place = names_a_target(fault) ? named(fault) : within;
    if (names_a_target(fault) && !place) return outputs;
    const Graph& graph = cluster_.model.graph;
    const auto collect = [&](NodeId stage) {
        const std::span<const ExecutorId> holders =
            cluster_.driver.map_statuses(graph[stage].shuffle);
        const auto count = static_cast<std::int32_t>(holders.size());
        const std::int32_t end = fault.partition ? std::min(*fault.partition + 1, count) : count;
        for (std::int32_t partition = fault.partition.value_or(0); partition < end; ++partition) {
            const ExecutorId holder = holders[partition];
            if (holder == ExecutorId::none || cluster_.files.is_lost(stage, partition, holder))
                continue;
            if (place && !covers(*place, cluster_.executors.address(holder))) continue;
            outputs.push_back({stage, partition, holder});
        }
    };
    if (fault.stage) {
        collect(*fault.stage);
    } else {
        for (std::size_t i = 0; i < graph.shuffle_count(); ++i)
            collect(graph.writer(id_at<ShuffleId>(i)));
    }
    // A place that is named loses all that it has, unless a number is given.
    if (!names_a_target(fault) || fault.count || fault.fraction) draw_among(outputs, fault, random);
    return outputs;
}

std::optional<Party> Victims::named(const Fault& fault) const {
    if (fault.host) return *fault.host;
    const std::optional<ExecutorId> executor = fault.role ? holder_of(*fault.role) : fault.executor;
    if (!executor) return std::nullopt;
    if (fault.kind != FaultKind::kill_host && !fault.whole_host) return *executor;
    if (number(*executor) >= cluster_.executors.started()) return std::nullopt;
    return cluster_.executors[*executor].host;
}

void Victims::on(const Record&, const TaskLaunched& launched) {
    if (!stage_has_role_[index_of(launched.stage)]) return;
    running_.try_emplace(running_.end(), launched.task,
                         Output{launched.stage, launched.partition, launched.executor});
}

void Victims::on(const Record&, const TaskEnded& ended) {
    running_.erase(ended.task);
}

std::optional<ExecutorId> Victims::holder_of(const Role& role) const {
    if (role.kind == Role::Kind::running) {
        for (const auto& [task, place] : running_) {
            if (place.stage == role.stage &&
                role.partition.value_or(place.partition) == place.partition &&
                cluster_.executors[place.holder].alive) {
                return place.holder;
            }
        }
        return std::nullopt;
    }
    const ShuffleId shuffle = cluster_.model.graph[role.stage].shuffle;
    if (shuffle == ShuffleId::none) return std::nullopt;
    std::span<const ExecutorId> holders = cluster_.driver.map_statuses(shuffle);
    if (role.partition && !holders.empty()) holders = holders.subspan(*role.partition, 1);
    // With the shuffle service, a dead executor's host still holds its outputs.
    std::optional<ExecutorId> found;
    for (const ExecutorId holder : holders) {
        if (holder == ExecutorId::none) continue;
        if (cluster_.executors[holder].alive) return holder;
        if (!found && cluster_.manager.is_up(cluster_.executors[holder].host)) found = holder;
    }
    return found;
}

bool Victims::is_living(const Party& party) const {
    if (const auto* host = std::get_if<HostId>(&party)) return cluster_.manager.is_up(*host);
    return cluster_.executors.is_alive(std::get<ExecutorId>(party));
}

}  // namespace stagesim
