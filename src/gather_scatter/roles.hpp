// All actions are one computation: some entries of a group give, and some take the result.
// This says which.
#pragma once

#include <seam/gather_scatter.hpp>
#include <span>
#include <vector>

#include "gather_scatter/ownership.hpp"
#include "gather_scatter/topology.hpp"
#include "kernels/arguments.hpp"

namespace seam::detail {

constexpr bool is_apply(Action action) {
  return action == Action::apply || action == Action::apply_transposed ||
         action == Action::apply_ignoring_flags;
}

/// With one giver, and so a result that must keep its bits.
constexpr bool only_copies(Action action) {
  return action == Action::scatter || action == Action::update_ghosts ||
         action == Action::gather_owned;
}

class Roles {
 public:
  /// `ownership` may be null for the forms of apply.
  Roles(Action action, const Topology& topology, const Ownership* ownership)
      : action_(action), topology_(topology), ownership_(ownership) {}

  [[nodiscard]] bool applies() const { return is_apply(action_); }

  /// How many values a rank contributes to a shared group.
  [[nodiscard]] Index gives(const SharedGroup& group, const Sharer& sharer) const {
    switch (action_) {
      case Action::apply:
        return sharer.unflagged;
      case Action::apply_transposed:
        return group.unflagged > 0 ? sharer.copies : 0;
      case Action::apply_ignoring_flags:
        return sharer.copies;
      case Action::gather:
        return group.owner != SharedGroup::nobody ? sharer.copies : 0;
      case Action::reduce_ghosts:
        return group.owner != SharedGroup::nobody ? 1 : 0;
      default:
        return sharer.rank == group.owner ? 1 : 0;
    }
  }

  /// Whether a rank needs the result.
  [[nodiscard]] bool takes(const SharedGroup& group, const Sharer& sharer) const {
    switch (action_) {
      case Action::apply:
      case Action::apply_ignoring_flags:
        return true;
      case Action::apply_transposed:
        return sharer.unflagged > 0;
      case Action::scatter:
        return group.owner != SharedGroup::nobody;
      case Action::update_ghosts:
        return group.owner != SharedGroup::nobody && sharer.rank != group.owner;
      default:
        return sharer.rank == group.owner;
    }
  }

  /// Appends the entries that give, for a group with these points here.
  void add_sources(std::span<const Index> members, std::vector<Location>& sources) const {
    if (is_apply(action_) || action_ == Action::gather) {
      add_points(members, action_ != Action::apply, sources);
    } else {
      add_entry(members, sources);
    }
  }

  /// Appends the entries that take.
  void add_targets(std::span<const Index> members, std::vector<Location>& targets) const {
    if (is_apply(action_) || action_ == Action::scatter) {
      add_points(members, action_ != Action::apply_transposed, targets);
    } else {
      add_entry(members, targets);
    }
  }

 private:
  void add_points(std::span<const Index> members, bool flagged_too,
                  std::vector<Location>& list) const {
    for (const Index point : members) {
      if (flagged_too || !topology_.flagged[point]) list.push_back({Location::field, point});
    }
  }

  void add_entry(std::span<const Index> members, std::vector<Location>& list) const {
    list.push_back({Location::field, ownership_->entry[members.front()]});
  }

  Action action_;
  const Topology& topology_;
  const Ownership* ownership_;
};

}  // namespace seam::detail
