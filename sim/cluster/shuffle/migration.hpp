#pragma once

#include <deque>
#include <map>
#include <optional>
#include <vector>

#include "cluster/shuffle/shuffle_files.hpp"

namespace stagesim {

struct Cluster;

/// Copies a decommissioning executor's map outputs to its peers, for as long as it lives.
class Migration {
public:
    explicit Migration(Cluster& cluster) : cluster_(cluster) {}

    void start(ExecutorId executor);

    /// Whether a scan at or after `since` found nothing left to move, or nowhere to move it.
    [[nodiscard]] bool is_done(ExecutorId executor, Instant since) const;

private:
    struct Pending {
        MapOutput output;
        std::int32_t failures = 0;
    };

    /// Uploads to one peer, one output at a time.
    struct Worker {
        ExecutorId peer = ExecutorId::none;
        std::optional<Pending> uploading;
    };

    struct Leaver {
        std::deque<Pending> queue;
        std::vector<Worker> workers;
        std::vector<ExecutorId> spare_peers;  ///< The next to be used is last.
        Instant link_free;
        std::uint64_t uploads = 0;
        std::optional<Instant> clean_scan;
        bool gave_up = false;
    };

    struct WorkerRef {
        ExecutorId executor;
        std::int32_t worker;
    };

    void scan(ExecutorId executor);
    void refresh_peers(ExecutorId executor, Leaver& leaver);
    void upload_next(WorkerRef ref);
    void finish_upload(WorkerRef ref);
    [[nodiscard]] bool can_receive(ExecutorId sender, ExecutorId peer) const;

    Cluster& cluster_;
    std::map<ExecutorId, Leaver> leavers_;
};

}  // namespace stagesim
