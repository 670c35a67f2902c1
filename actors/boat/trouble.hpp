#pragma once

#include <string>

#include "messages/fleet.pb.h"

namespace flotilla {

/// Why a boat cannot work.
struct Trouble {
  std::string text = {};  ///< For the operator. Empty if there is no trouble.
  pb::Report::Obstruction obstruction = pb::Report::NONE;

  explicit operator bool() const { return !text.empty(); }
};

}  // namespace flotilla
