#pragma once

#include <optional>

#include "core/result.hpp"
#include "messages/record.pb.h"

namespace flotilla {

/// Of a store that standbys share. A leader gives leases for `kTenureS` after it began a commit,
/// and a standby takes over once it has seen none for `kTakeOverS`, which is longer by more than
/// clocks drift.
inline constexpr double kTenureS = 4;
inline constexpr double kTakeOverS = 5;

/// A mission's durable record. Any thread may call it.
class Store {
 public:
  virtual ~Store() = default;

  /// Durably starts a new epoch, and returns everything stored so far.
  virtual Result<pb::Record> resume() = 0;
  /// All or nothing, and on disk before it returns. An entry that is already there is skipped.
  /// Changes from an epoch that is over are refused.
  virtual Result<> commit(const pb::Record& changes) = 0;
  /// Members come in order of name.
  virtual Result<pb::Record> read() = 0;

  /// Of a store that a standby can take over: for this long after a commit that succeeded was
  /// begun, no other epoch starts.
  [[nodiscard]] virtual std::optional<double> tenure_s() const { return {}; }
};

}  // namespace flotilla
