#pragma once

#include "core/result.hpp"
#include "messages/record.pb.h"

namespace flotilla {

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
};

}  // namespace flotilla
