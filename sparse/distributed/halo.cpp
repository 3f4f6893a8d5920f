#include "sparse/distributed/halo.hpp"

#include <algorithm>
#include <numeric>

namespace krylite::KRYLITE_DEVICE {

int Halo::owner_of(Offset row) const { return int(std::ranges::upper_bound(first_row, row) - first_row.begin()) - 1; }

std::vector<Offset> first_rows_of(Ranks& ranks, Index rows) {
    std::vector<double> counts(ranks.size + 1);
    counts[ranks.rank + 1] = rows;
    ranks.merge(counts);
    std::partial_sum(counts.begin(), counts.end(), counts.begin());
    return {counts.begin(), counts.end()};
}

std::shared_ptr<const Halo> make_halo(const Device& device, std::vector<Offset> first_row, std::vector<Offset> ghosts) {
    Ranks& ranks = *device.ranks;
    std::ranges::sort(ghosts);
    ghosts.erase(std::unique(ghosts.begin(), ghosts.end()), ghosts.end());
    const auto halo = std::make_shared<Halo>();
    halo->first_row = std::move(first_row);
    halo->ghosts = std::move(ghosts);

    std::vector<std::vector<Index>> wanted(ranks.size);
    for (const Offset ghost : halo->ghosts) {
        const int owner = halo->owner_of(ghost);
        wanted[owner].push_back(Index(ghost - halo->first_row[owner]));
    }
    const std::vector<std::vector<Index>> asked = ranks.deal(wanted);
    Index received = 0;
    for (int r = 0; r < ranks.size; ++r) {
        if (!wanted[r].empty()) halo->sources.push_back({r, received, Index(wanted[r].size())});
        if (!asked[r].empty()) halo->targets.push_back({r, Index(halo->sent.size()), Index(asked[r].size())});
        received += Index(wanted[r].size());
        halo->sent.insert(halo->sent.end(), asked[r].begin(), asked[r].end());
    }
    halo->sent_on_device = device.copy_of(halo->sent.data(), std::ssize(halo->sent));
    return halo;
}

}  // namespace krylite::KRYLITE_DEVICE
