#pragma once

#include "cluster/manager/standalone_manager.hpp"

namespace stagesim {

/// Has executors come and go when they did in a recorded run.
class ReplayManager final : public StandaloneManager {
public:
    using StandaloneManager::StandaloneManager;

    void start() override;
    void on_drained(ExecutorId executor) override;

private:
    [[nodiscard]] bool replaces_losses() const override;
    [[nodiscard]] bool more_are_planned() const;
    void add(std::size_t position);
    void retire(ExecutorId executor);

    std::size_t added_ = 0;
};

}  // namespace stagesim
