#pragma once

#include <memory>

#include "core/log_file.hpp"
#include "messages/record/store.hpp"
#include "sim/faults/fault_injector.hpp"

namespace flotilla {

/// A journal file on a disk that fills up, loses power, is wiped, or fails or errs in reading.
class FaultyFile final : public LogFile {
 public:
  FaultyFile(std::shared_ptr<LogFile> file, std::size_t size_bytes,
             std::shared_ptr<FaultInjector> injector);

  Result<std::string> read() override;
  Result<> write_at(std::size_t offset, std::string_view bytes) override;
  Result<> sync() override;

  /// Does to the file what that kind of crash does.
  void apply_crash(pb::Fault::Kind crash);
  /// How much of the file would survive a power cut.
  [[nodiscard]] std::size_t synced_bytes() const { return synced_bytes_; }
  /// That much of it, read with no fault.
  [[nodiscard]] Result<std::string> durable_contents() const;

 private:
  std::shared_ptr<LogFile> file_;
  std::shared_ptr<FaultInjector> injector_;
  std::size_t size_bytes_;
  std::size_t synced_bytes_;
  Rng rng_;
};

/// A mission store on a disk that fills up.
std::shared_ptr<Store> with_faults(std::shared_ptr<Store> store,
                                   std::shared_ptr<FaultInjector> injector);

}  // namespace flotilla
